#include "lapack/factors.hpp"

namespace liftblas::lapack {
namespace {

// UPLO, N, NRHS, A, LDA, B, LDB, INFO
class Posv final : public Routine {
 public:
  explicit Posv(const Arguments& call)
      : type_(call.symbol.type),
        a_(call.matrix(4, call.integer(2), call.integer(2), hermitian_mask(call.letter(1), type_))),
        b_(call.matrix(6, a_.rows, call.integer(3))) {}

  [[nodiscard]] bool is_valid() const override {
    return is_one_of(a_.mask.part, "UL") && lapack::is_valid(a_) && lapack::is_valid(b_);
  }
  [[nodiscard]] bool has_work() const override { return a_.rows > 0; }
  [[nodiscard]] std::optional<Reason> objection() const override { return objection_to_cholesky(type_, a_); }

  [[nodiscard]] Effort effort() const override {
    const double n = real(a_.rows), columns = real(b_.cols), moved = n * (n / 2 + columns);
    const Stage cholesky{&Kernel::cholesky, n * n * n / 3, n}, solve = solving(n, columns);
    return {{cholesky, solve, solve},
            {cholesky, solve, solve},
            moved,
            moved,
            n * ((a_.mask.part == Uplo::upper ? 2 : 1) * n + columns)};
  }

  void run(Solver& solver) const override {
    const HostBlock a_before = solver.keep(a_), b_before = solver.keep(b_);
    const DeviceMatrix a = solver.upload(a_), b = solver.upload(b_);
    factor_cholesky(solver, a_, a);
    solve_cholesky(solver, a_.mask.part, a, b);
    solver.commit(a_, a);
    solver.commit(b_, b);
    if (!solver.verifies()) return;
    Probe probe(solver);
    const Sampled x = probe.random(a_.cols), y = probe.random(b_.cols);
    probe.require_equal(cholesky_times(probe, a_, x), probe.hermitian_times(a_before, x));
    probe.require_equal(cholesky_times(probe, a_, probe.times(b_, y)), probe.times(b_before, y));
  }

 private:
  Type type_;
  HostBlock a_;
  HostBlock b_;
};

}  // namespace

constinit const RoutineMaker posv = maker<Posv>;

}  // namespace liftblas::lapack
