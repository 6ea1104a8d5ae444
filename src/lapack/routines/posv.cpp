#include "lapack/factors.hpp"

namespace liftblas::lapack {
namespace {

struct Posv final : Routine {
  using Routine::Routine;

  [[nodiscard]] bool has_work() const override { return call[N] > 0; }
  [[nodiscard]] std::optional<Reason> objection() const override {
    return objection_to_cholesky(call.type, call.input(A));
  }

  [[nodiscard]] Effort effort() const override {
    const double n = to_double(call[N]), columns = to_double(call[NRHS]);
    const Stage cholesky{&CostModel::cholesky, n * n * n / 3, n}, solve = solving(n, columns);
    return Effort{{cholesky, solve, solve}, {cholesky, solve, solve}, n * ((call[UPLO] == 'U' ? 2 : 1) * n + columns)}
        .of_products(true);
  }

  void run(Solver& solver) const override {
    const DeviceMatrix a = solver.upload(A), b = solver.upload(B);
    factor_cholesky(solver, call.input(A), a);
    solve_cholesky(solver, static_cast<Uplo>(call[UPLO]), a, b);
    solver.commit(B, b);
    solver.commit_factors(a);
    if (!solver.verifies()) return;
    Probe probe(solver);
    const Sampled x = probe.random(call[N]), y = probe.random(call[NRHS]), solution = probe.times(call.output(B), y);
    probe.require_equal(cholesky_times(probe, call.output(A), x), probe.hermitian_times(solver.before(A), x));
    probe.require_equal(cholesky_times(probe, call.output(A), solution), probe.times(solver.before(B), y));
  }

  [[nodiscard]] std::optional<Index> run_in_parts(const Parts& parts) const override {
    const Index info = factor_cholesky(parts, call.output(A));
    if (info == 0) solve_cholesky(parts, call.output(A), call.output(B));
    return info;
  }

  [[nodiscard]] Index resume(const Parts& parts, Index columns) const override {
    return continue_cholesky(parts, call.output(A), columns);
  }
};

}  // namespace

template <>
void make_routine<row_of("posv")>(const Arguments& call, UseRoutine use) {
  use(Posv(call));
}

}  // namespace liftblas::lapack
