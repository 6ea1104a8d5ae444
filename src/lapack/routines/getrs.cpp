#include "lapack/factors.hpp"

namespace liftblas::lapack {
namespace {

struct Getrs final : Routine {
  using Routine::Routine;

  [[nodiscard]] Effort effort() const override {
    const double n = to_double(call[N]), columns = to_double(call[NRHS]);
    const Stage solve = solving(n, columns);
    return Effort{{solve, solve}, {solve, solve}, n * (n + columns)}.of_products();
  }

  void run(Solver& solver) const override {
    const auto op = static_cast<Op>(call[TRANS]);
    const DeviceMatrix b = solver.upload(B);
    const LuFactors lu = upload_lu(solver, call.input(A));
    solve_lu(solver, lu, op, b);
    solver.commit(B, b);
    if (!solver.verifies()) return;
    Probe probe(solver);
    const Sampled x = probe.random(call[NRHS]), solution = probe.times(call.output(B), x);
    probe.require_equal(lu_times(probe, call.input(A), lu.pivots, solution, op), probe.times(solver.before(B), x));
  }

  [[nodiscard]] std::optional<Index> run_in_parts(const Parts& parts) const override {
    solve_lu(parts, call.input(A), call.address(IPIV), static_cast<Op>(call[TRANS]), call.output(B));
    return 0;
  }
};

}  // namespace

template <>
void make_routine<row_of("getrs")>(const Arguments& call, UseRoutine use) {
  use(Getrs(call));
}

}  // namespace liftblas::lapack
