#include "lapack/factors.hpp"

namespace liftblas::lapack {
namespace {

struct Gesv final : Routine {
  using Routine::Routine;

  [[nodiscard]] Effort effort() const override {
    const double n = to_double(call[N]), columns = to_double(call[NRHS]);
    const Stage lu{&CostModel::lu, 2 * n * n * n / 3, n}, solve = solving(n, columns);
    return Effort{{lu, solve, solve}, {lu, solve, solve}, n * (n + columns)}.of_products(true);
  }

  void run(Solver& solver) const override {
    const DeviceMatrix a = solver.upload(A), b = solver.upload(B);
    const LuFactors lu = factor_lu(solver, call.input(A), a);
    solve_lu(solver, lu, Op::none, b);
    solver.commit(B, b);
    solver.deliver_integers(IPIV, lu.pivots);
    solver.commit_factors(a);
    if (!solver.verifies()) return;
    Probe probe(solver);
    const Sampled x = probe.random(call[N]), y = probe.random(call[NRHS]), solution = probe.times(call.output(B), y);
    probe.require_equal(lu_times(probe, call.output(A), lu.pivots, x), probe.times(solver.before(A), x));
    probe.require_equal(lu_times(probe, call.output(A), lu.pivots, solution), probe.times(solver.before(B), y));
  }

  [[nodiscard]] std::optional<Index> run_in_parts(const Parts& parts) const override {
    const Index info = factor_lu(parts, call.output(A), call.address(IPIV));
    if (info == 0) solve_lu(parts, call.output(A), call.address(IPIV), Op::none, call.output(B));
    return info;
  }

  [[nodiscard]] Index resume(const Parts& parts, Index columns) const override {
    return resume_lu(parts, call.output(A), call.address(IPIV), columns);
  }
};

}  // namespace

template <>
void make_routine<row_of("gesv")>(const Arguments& call, UseRoutine use) {
  use(Gesv(call));
}

}  // namespace liftblas::lapack
