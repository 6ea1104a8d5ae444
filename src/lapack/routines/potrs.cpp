#include "lapack/factors.hpp"

namespace liftblas::lapack {
namespace {

struct Potrs final : Routine {
  using Routine::Routine;

  [[nodiscard]] Effort effort() const override {
    const double n = to_double(call[N]), columns = to_double(call[NRHS]);
    const Stage solve = solving(n, columns);
    return Effort{{solve, solve}, {solve, solve}, n * (n + columns)}.of_products();
  }

  void run(Solver& solver) const override {
    const DeviceMatrix a = solver.upload(A), b = solver.upload(B);
    solver.require_regular(a);
    solve_cholesky(solver, static_cast<Uplo>(call[UPLO]), a, b);
    solver.commit(B, b);
    if (!solver.verifies()) return;
    Probe probe(solver);
    const Sampled x = probe.random(call[NRHS]), solution = probe.times(call.output(B), x);
    probe.require_equal(cholesky_times(probe, call.input(A), solution), probe.times(solver.before(B), x));
  }

  [[nodiscard]] std::optional<Index> run_in_parts(const Parts& parts) const override {
    solve_cholesky(parts, call.input(A), call.output(B));
    return 0;
  }
};

}  // namespace

template <>
void make_routine<row_of("potrs")>(const Arguments& call, UseRoutine use) {
  use(Potrs(call));
}

}  // namespace liftblas::lapack
