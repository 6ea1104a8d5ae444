#include "lapack/factors.hpp"

namespace liftblas::lapack {
namespace {

struct Getrf final : Routine {
  using Routine::Routine;

  [[nodiscard]] Effort effort() const override {
    const double area = to_double(call[M]) * to_double(call[N]), steps = to_double(std::min(call[M], call[N]));
    const Stage lu{&CostModel::lu, steps * (area - steps * steps / 3), steps};
    // The card searches each long column for its pivot at the speed of its memory.
    return Effort{{lu}, {lu, {&CostModel::sweep, 4 * (area - steps * steps)}}, area}.of_products(true);
  }

  void run(Solver& solver) const override {
    const LuFactors lu = factor_lu(solver, call.input(A), solver.upload(A));
    solver.deliver_integers(IPIV, lu.pivots);
    solver.commit_factors(lu.matrix);
    if (!solver.verifies()) return;
    Probe probe(solver);
    const Sampled x = probe.random(call[N]);
    probe.require_equal(lu_times(probe, call.output(A), lu.pivots, x), probe.times(solver.before(A), x));
  }

  [[nodiscard]] std::optional<Index> run_in_parts(const Parts& parts) const override {
    return factor_lu(parts, call.output(A), call.address(IPIV));
  }

  [[nodiscard]] Index resume(const Parts& parts, Index columns) const override {
    return resume_lu(parts, call.output(A), call.address(IPIV), columns);
  }
};

}  // namespace

template <>
void make_routine<row_of("getrf")>(const Arguments& call, UseRoutine use) {
  use(Getrf(call));
}

}  // namespace liftblas::lapack
