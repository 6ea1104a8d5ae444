#include "lapack/factors.hpp"

namespace liftblas::lapack {
namespace {

struct Getri final : Routine {
  using Routine::Routine;

  [[nodiscard]] Effort effort() const override {
    const double n = to_double(call[N]);
    return Effort{{{{&CostModel::inversion, 4 * n * n * n / 3, n}}}, {solving(n, n), solving(n, n)}, 2 * n * n}
        .of_products();
  }

  void run(Solver& solver) const override {
    const LuFactors lu = upload_lu(solver, call.input(A));
    // By rows, as LAPACK does: it is inverse * A that is near the identity, however ill-conditioned A is.
    const DeviceMatrix transposed = solver.identity(call[N], call[N]);
    solve_lu(solver, lu, Op::transpose, transposed);
    solver.copy(transposed, lu.matrix, Op::transpose);
    solver.commit(A, lu.matrix);
    if (!solver.verifies()) return;
    Probe probe(solver);
    const Sampled x = probe.random(call[N]);
    probe.require_equal(probe.times(call.output(A), lu_times(probe, solver.before(A), lu.pivots, x)), x);
  }

  [[nodiscard]] std::optional<Index> run_in_parts(const Parts& parts) const override {
    return invert_lu(parts, call.output(A), call.address(IPIV));
  }
};

}  // namespace

template <>
void make_routine<row_of("getri")>(const Arguments& call, UseRoutine use) {
  use(Getri(call));
}

}  // namespace liftblas::lapack
