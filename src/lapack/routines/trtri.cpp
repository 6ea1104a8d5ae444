#include "lapack/factors.hpp"

namespace liftblas::lapack {
namespace {

struct Trtri final : Routine {
  using Routine::Routine;

  [[nodiscard]] Effort effort() const override {
    const double n = to_double(call[N]);
    return Effort{{{{&CostModel::inversion, n * n * n / 3, n}}}, {solving(n, n)}, 2 * n * n}.of_products();
  }

  // The card's own trtri takes four times as long as a solve of the whole square.
  void run(Solver& solver) const override {
    const DeviceMatrix a = solver.upload(A);
    if (call[DIAG] == 'N') solver.require_regular(a);
    const DeviceMatrix inverse = solver.identity(call[N], call[N]);
    solver.solve(Side::left, {a, static_cast<Uplo>(call[UPLO]), Op::none, static_cast<Diag>(call[DIAG])}, inverse);
    solver.commit(A, inverse);
    if (!solver.verifies()) return;
    Probe probe(solver);
    const Sampled x = probe.random(call[N]);
    probe.require_equal(probe.times(solver.before(A), probe.times(call.output(A), x)), x);
  }

  [[nodiscard]] std::optional<Index> run_in_parts(const Parts& parts) const override {
    return invert_triangle(parts, call.input(A));
  }
};

}  // namespace

template <>
void make_routine<row_of("trtri")>(const Arguments& call, UseRoutine use) {
  use(Trtri(call));
}

}  // namespace liftblas::lapack
