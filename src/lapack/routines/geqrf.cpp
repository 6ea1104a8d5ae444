#include "lapack/reflectors.hpp"

namespace liftblas::lapack {
namespace {

struct Geqrf final : Routine {
  using Routine::Routine;

  [[nodiscard]] Effort effort() const override {
    const double m = to_double(call[M]), n = to_double(call[N]);
    return {{factoring_qr(m, n)}, {factoring_qr(m, n)}, 1.1 * m * n};
  }

  void run(Solver& solver) const override {
    const QrFactors qr = factor_qr(solver, solver.upload(A));
    const std::vector<Number> tau = solver.fetch_numbers(qr.tau);
    solver.commit(A, qr.matrix);
    solver.deliver_numbers(TAU, tau);
    if (!solver.verifies()) return;
    Probe probe(solver);
    const Sampled x = probe.random(call[N]);
    probe.require_equal(qr_times(probe, call.output(A), tau, x), probe.times(solver.before(A), x));
  }
};

}  // namespace

template <>
void make_routine<row_of("geqrf")>(const Arguments& call, UseRoutine use) {
  use(Geqrf(call));
}

}  // namespace liftblas::lapack
