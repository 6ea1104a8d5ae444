#include "lapack/pivoted_qr.hpp"

namespace liftblas::lapack {
namespace {

struct Geqp3 final : Routine {
  using Routine::Routine;

  [[nodiscard]] Effort effort() const override { return effort_of_pivoted_qr(to_double(call[M]), to_double(call[N])); }

  void run(Solver& solver) const override {
    const PivotedQr qr = factor_pivoted_qr(solver, solver.upload(A));
    const std::vector<Number> tau = solver.fetch_numbers(qr.tau);
    solver.commit(A, qr.matrix);
    solver.deliver_numbers(TAU, tau);
    if (!solver.verifies()) return;
    Probe probe(solver);
    const Sampled x = probe.random(call[N]);
    probe.require_equal(qr_times(probe, call.output(A), tau, x.permuted(qr.order)), probe.times(solver.before(A), x));
    verify_pivots(probe, solver, call.output(A), qr.fixed_columns);
  }
};

}  // namespace

template <>
void make_routine<row_of("geqp3")>(const Arguments& call, UseRoutine use) {
  use(Geqp3(call));
}

}  // namespace liftblas::lapack
