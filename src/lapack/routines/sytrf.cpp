// sytrf and hetrf, and with their solves sysv and hesv.
#include "lapack/indefinite.hpp"

namespace liftblas::lapack {
namespace {

struct Sytrf final : Routine {
  using Routine::Routine;

  [[nodiscard]] bool has_work() const override { return call[N] > 0; }
  [[nodiscard]] Effort effort() const override {
    return effort_of_indefinite(to_double(call[N]), true, to_double(call[NRHS]));
  }

  void run(Solver& solver) const override {
    const DeviceMatrix b = call[NRHS] > 0 ? solver.upload(B) : DeviceMatrix{};
    IndefiniteFactors factors = IndefiniteFactors::of_matrix(solver, call);
    if (call[NRHS] > 0) {
      factors.solve(b);
      solver.commit(B, b);
    }
    if (!solver.verifies()) return;
    Probe probe(solver);
    const Sampled x = probe.random(call[N]), y = probe.random(call[NRHS]);
    probe.require_equal(factors.times(probe, call.output(A), x),
                        probe.hermitian_times(solver.before(A), x, factors.symmetry()));
    if (call[NRHS] > 0)
      probe.require_equal(factors.times(probe, call.output(A), probe.times(call.output(B), y)),
                          probe.times(solver.before(B), y));
  }
};

}  // namespace

template <>
void make_routine<row_of("sytrf")>(const Arguments& call, UseRoutine use) {
  use(Sytrf(call));
}

template <>
void make_routine<row_of("hetrf")>(const Arguments& call, UseRoutine use) {
  use(Sytrf(call));
}

template <>
void make_routine<row_of("sysv")>(const Arguments& call, UseRoutine use) {
  use(Sytrf(call));
}

template <>
void make_routine<row_of("hesv")>(const Arguments& call, UseRoutine use) {
  use(Sytrf(call));
}

}  // namespace liftblas::lapack
