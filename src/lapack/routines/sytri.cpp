#include "lapack/indefinite.hpp"

namespace liftblas::lapack {
namespace {

struct Sytri final : Routine {
  using Routine::Routine;

  [[nodiscard]] Effort effort() const override {
    const double n = to_double(call[N]);
    Effort effort = effort_of_indefinite(n, false, n);
    effort.on_cpu = {{{&CostModel::tridiagonal, 2 * n * n * n / 3, n}}};
    return effort;
  }

  void run(Solver& solver) const override {
    IndefiniteFactors factors = IndefiniteFactors::as_given(solver, call);
    solver.commit(A, factors.inverse());
    if (!solver.verifies()) return;
    Probe probe(solver);
    const Sampled x = probe.random(call[N]);
    probe.require_equal(
        factors.times(probe, solver.before(A), probe.hermitian_times(call.output(A), x, factors.symmetry())), x);
  }
};

}  // namespace

template <>
void make_routine<row_of("sytri")>(const Arguments& call, UseRoutine use) {
  use(Sytri(call));
}

template <>
void make_routine<row_of("hetri")>(const Arguments& call, UseRoutine use) {
  use(Sytri(call));
}

}  // namespace liftblas::lapack
