#include "lapack/indefinite.hpp"

namespace liftblas::lapack {
namespace {

struct Sytrs final : Routine {
  using Routine::Routine;

  [[nodiscard]] Effort effort() const override {
    return effort_of_indefinite(to_double(call[N]), false, to_double(call[NRHS]));
  }

  void run(Solver& solver) const override {
    const DeviceMatrix b = solver.upload(B);
    IndefiniteFactors factors = IndefiniteFactors::as_given(solver, call);
    factors.solve(b);
    solver.commit(B, b);
    if (!solver.verifies()) return;
    Probe probe(solver);
    const Sampled x = probe.random(call[NRHS]);
    probe.require_equal(factors.times(probe, call.input(A), probe.times(call.output(B), x)),
                        probe.times(solver.before(B), x));
  }
};

}  // namespace

template <>
void make_routine<row_of("sytrs")>(const Arguments& call, UseRoutine use) {
  use(Sytrs(call));
}

template <>
void make_routine<row_of("hetrs")>(const Arguments& call, UseRoutine use) {
  use(Sytrs(call));
}

}  // namespace liftblas::lapack
