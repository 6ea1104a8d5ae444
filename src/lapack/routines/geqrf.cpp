#include "lapack/reflectors.hpp"

namespace liftblas::lapack {
namespace {

struct Geqrf final : Routine {
  using Routine::Routine;

  [[nodiscard]] Effort effort() const override {
    const double m = to_double(call[M]), n = to_double(call[N]);
    return Effort{{factoring_qr(m, n)}, {factoring_qr(m, n)}, 1.1 * m * n}.of_products(true);
  }

  void run(Solver& solver) const override {
    const QrFactors qr = factor_qr(solver, solver.upload(A));
    const std::vector<Number> tau = solver.fetch_numbers(qr.tau);
    solver.deliver_numbers(TAU, tau);
    solver.commit_factors(qr.matrix);
    if (!solver.verifies()) return;
    Probe probe(solver);
    const Sampled x = probe.random(call[N]);
    probe.require_equal(qr_times(probe, call.output(A), tau, x), probe.times(solver.before(A), x));
  }

  [[nodiscard]] std::optional<Index> run_in_parts(const Parts& parts) const override {
    factor_qr(parts, call.output(A), call.output(TAU));
    return 0;
  }

  [[nodiscard]] Index resume(const Parts& parts, Index columns) const override {
    const HostBlock a = call.output(A), right = a.block({{0, a.rows}, {columns, a.cols}});
    const Index done = std::min(columns, a.rows);
    const HostBlock rest = right.block({{done, a.rows}, {0, right.cols}});
    void *const tau = call.address(TAU), *const work = call.address(WORK);
    parts.call(row_of("ormqr"), 'L', for_type('H', call.type), a.rows, right.cols, done, a, tau, right, work,
               call[WORK]);
    return parts.call(row_of("geqrf"), rest.rows, rest.cols, rest, static_cast<void*>(call.output(TAU).at(done, 0)),
                      work, call[WORK]);
  }
};

}  // namespace

template <>
void make_routine<row_of("geqrf")>(const Arguments& call, UseRoutine use) {
  use(Geqrf(call));
}

}  // namespace liftblas::lapack
