#include "lapack/factors.hpp"

namespace liftblas::lapack {
namespace {

struct Potri final : Routine {
  using Routine::Routine;

  [[nodiscard]] Effort effort() const override {
    const double n = to_double(call[N]);
    return Effort{{{{&CostModel::inversion, 2 * n * n * n / 3, n}}}, {solving(n, n), solving(n, n)}, 2 * n * n}
        .of_products();
  }

  // The card's own potri takes twice as long as a solve and a product of the whole square.
  void run(Solver& solver) const override {
    const auto uplo = static_cast<Uplo>(call[UPLO]);
    const DeviceMatrix factor = solver.upload(A);
    solver.require_regular(factor);
    const DeviceMatrix inverse_factor = solver.identity(call[N], call[N]);
    // From the other side, the result's residual would grow with the factor's condition.
    solver.solve(uplo == Uplo::lower ? Side::right : Side::left, {factor, uplo}, inverse_factor);
    solver.copy(inverse_factor, factor);
    solver.multiply(uplo == Uplo::lower ? Side::left : Side::right, {inverse_factor, uplo, Op::adjoint}, factor);
    solver.commit(A, factor);
    if (!solver.verifies()) return;
    Probe probe(solver);
    const Sampled x = probe.random(call[N]);
    probe.require_equal(cholesky_times(probe, solver.before(A), probe.hermitian_times(call.output(A), x)), x);
  }

  [[nodiscard]] std::optional<Index> run_in_parts(const Parts& parts) const override {
    return invert_cholesky(parts, call.input(A));
  }
};

}  // namespace

template <>
void make_routine<row_of("potri")>(const Arguments& call, UseRoutine use) {
  use(Potri(call));
}

}  // namespace liftblas::lapack
