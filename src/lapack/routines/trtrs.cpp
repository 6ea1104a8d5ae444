#include "lapack/factors.hpp"

namespace liftblas::lapack {
namespace {

struct Trtrs final : Routine {
  using Routine::Routine;

  [[nodiscard]] Effort effort() const override {
    const double n = to_double(call[N]), columns = to_double(call[NRHS]);
    return Effort{{solving(n, columns)}, {solving(n, columns)}, n * (n + columns)}.of_products();
  }

  void run(Solver& solver) const override {
    const auto op = static_cast<Op>(call[TRANS]);
    const DeviceMatrix a = solver.upload(A), b = solver.upload(B);
    if (call[DIAG] == 'N') solver.require_regular(a);
    solver.solve(Side::left, {a, static_cast<Uplo>(call[UPLO]), op, static_cast<Diag>(call[DIAG])}, b);
    solver.commit(B, b);
    if (!solver.verifies()) return;
    Probe probe(solver);
    const Sampled x = probe.random(call[NRHS]), solution = probe.times(call.output(B), x);
    probe.require_equal(probe.times(call.input(A), solution, op), probe.times(solver.before(B), x));
  }

  [[nodiscard]] std::optional<Index> run_in_parts(const Parts& parts) const override {
    return solve_triangle(parts, call.input(A), static_cast<Op>(call[TRANS]), call.output(B));
  }
};

}  // namespace

template <>
void make_routine<row_of("trtrs")>(const Arguments& call, UseRoutine use) {
  use(Trtrs(call));
}

}  // namespace liftblas::lapack
