#include "lapack/factors.hpp"

namespace liftblas::lapack {
namespace {

// N, NRHS, A, LDA, IPIV, B, LDB, INFO
class Gesv final : public Routine {
 public:
  explicit Gesv(const Arguments& call)
      : a_(call.matrix(3, call.integer(1), call.integer(1))), b_(call.matrix(6, a_.rows, call.integer(2))) {}

  [[nodiscard]] bool is_valid() const override { return lapack::is_valid(a_) && lapack::is_valid(b_); }
  // Libraries differ on whether A is factored for no right-hand side.
  [[nodiscard]] bool has_work() const override { return !whole(b_).empty(); }

  [[nodiscard]] Effort effort() const override {
    const double n = real(a_.rows), elements = n * (n + real(b_.cols));
    const Stage lu{&Kernel::lu, 2 * n * n * n / 3, n}, solve = solving(n, real(b_.cols));
    return {{lu, solve, solve}, {lu, solve, solve}, elements, elements, elements};
  }

  void run(Solver& solver) const override {
    const HostBlock a_before = solver.keep(a_), b_before = solver.keep(b_);
    const DeviceMatrix a = solver.upload(a_), b = solver.upload(b_);
    const LuFactors lu = factor_lu(solver, a_, a);
    solve_lu(solver, lu, Op::none, b);
    solver.commit(a_, a);
    solver.commit(b_, b);
    solver.deliver_integers(5, lu.pivots);
    if (!solver.verifies()) return;
    Probe probe(solver);
    const Sampled x = probe.random(a_.cols), y = probe.random(b_.cols);
    probe.require_equal(lu_times(probe, a_, lu.pivots, x), probe.times(a_before, x));
    probe.require_equal(lu_times(probe, a_, lu.pivots, probe.times(b_, y)), probe.times(b_before, y));
  }

 private:
  HostBlock a_;
  HostBlock b_;
};

}  // namespace

constinit const RoutineMaker gesv = maker<Gesv>;

}  // namespace liftblas::lapack
