#include "lapack/factors.hpp"

namespace liftblas::lapack {
namespace {

// M, N, A, LDA, IPIV, INFO
class Getrf final : public Routine {
 public:
  explicit Getrf(const Arguments& call) : a_(call.matrix(3, call.integer(1), call.integer(2))) {}

  [[nodiscard]] bool is_valid() const override { return lapack::is_valid(a_); }
  [[nodiscard]] bool has_work() const override { return !whole(a_).empty(); }

  [[nodiscard]] Effort effort() const override {
    const double area = real(a_.rows) * real(a_.cols), steps = real(std::min(a_.rows, a_.cols));
    const Stage lu{&Kernel::lu, steps * (area - steps * steps / 3), steps};
    // The card searches each long column for its pivot at the speed of its memory.
    return {{lu}, {lu, {&Kernel::sweep, 4 * (area - steps * steps)}}, area, area, area};
  }

  void run(Solver& solver) const override {
    const HostBlock before = solver.keep(a_);
    const LuFactors lu = factor_lu(solver, a_, solver.upload(a_));
    solver.commit(a_, lu.matrix);
    solver.deliver_integers(5, lu.pivots);
    if (!solver.verifies()) return;
    Probe probe(solver);
    const Sampled x = probe.random(a_.cols);
    probe.require_equal(lu_times(probe, a_, lu.pivots, x), probe.times(before, x));
  }

 private:
  HostBlock a_;
};

}  // namespace

constinit const RoutineMaker getrf = maker<Getrf>;

}  // namespace liftblas::lapack
