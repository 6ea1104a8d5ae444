#include "lapack/reflectors.hpp"

namespace liftblas::lapack {
namespace {

struct Orgqr final : Routine {
  using Routine::Routine;

  [[nodiscard]] bool is_valid() const override { return call[K] <= call[N] && call[N] <= call[M]; }
  [[nodiscard]] bool has_work() const override { return call[N] > 0; }

  [[nodiscard]] Effort effort() const override {
    const double m = to_double(call[M]), n = to_double(call[N]), k = to_double(call[K]);
    const Stage forming{&CostModel::reflection, k * (4 * m * n - 2 * (m + n) * k + 4 * k * k / 3), k};
    return Effort{{forming}, {forming}, 1.3 * m * n}.of_products();
  }

  void run(Solver& solver) const override {
    const QrFactors qr = upload_reflectors(solver, call.input(A), call.input(TAU), call[N]);
    solver.expect_output(call.output(A).block({{0, call[M]}, {call[K], call[N]}}));
    form_q(solver, qr);
    solver.commit(A, qr.matrix);
    if (!solver.verifies()) return;
    Probe probe(solver);
    const Sampled x = probe.random(call[N]);
    probe.require_equal(probe.times(call.output(A), x),
                        probe.reflect(solver.before(A), solver.fetch_numbers(qr.tau), x.resized(call[M])));
  }

  [[nodiscard]] std::optional<Index> run_in_parts(const Parts& parts) const override {
    form_q(parts, call.output(A), call.input(TAU));
    return 0;
  }
};

}  // namespace

template <>
void make_routine<row_of("orgqr")>(const Arguments& call, UseRoutine use) {
  use(Orgqr(call));
}

}  // namespace liftblas::lapack
