#include "lapack/factors.hpp"

namespace liftblas::lapack {
namespace {

// UPLO, N, A, LDA, INFO
class Potrf final : public Routine {
 public:
  explicit Potrf(const Arguments& call)
      : type_(call.symbol.type),
        a_(call.matrix(3, call.integer(2), call.integer(2), hermitian_mask(call.letter(1), type_))) {}

  [[nodiscard]] bool is_valid() const override { return is_one_of(a_.mask.part, "UL") && lapack::is_valid(a_); }
  [[nodiscard]] bool has_work() const override { return a_.rows > 0; }
  [[nodiscard]] std::optional<Reason> objection() const override { return objection_to_cholesky(type_, a_); }

  [[nodiscard]] Effort effort() const override {
    const double n = real(a_.rows);
    const Stage cholesky{&Kernel::cholesky, n * n * n / 3, n};
    return {{cholesky}, {cholesky}, n * n / 2, n * n / 2, (a_.mask.part == Uplo::upper ? 2 : 1) * n * n};
  }

  void run(Solver& solver) const override {
    const HostBlock before = solver.keep(a_);
    const DeviceMatrix a = solver.upload(a_);
    factor_cholesky(solver, a_, a);
    solver.commit(a_, a);
    if (!solver.verifies()) return;
    Probe probe(solver);
    const Sampled x = probe.random(a_.cols);
    probe.require_equal(cholesky_times(probe, a_, x), probe.hermitian_times(before, x));
  }

 private:
  Type type_;
  HostBlock a_;
};

}  // namespace

constinit const RoutineMaker potrf = maker<Potrf>;

}  // namespace liftblas::lapack
