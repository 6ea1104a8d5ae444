#include "lapack/factors.hpp"

namespace liftblas::lapack {
namespace {

struct Potrf final : Routine {
  using Routine::Routine;

  [[nodiscard]] std::optional<Reason> objection() const override {
    return objection_to_cholesky(call.type, call.input(A));
  }

  [[nodiscard]] Effort effort() const override {
    const double n = to_double(call[N]);
    const Stage cholesky{&CostModel::cholesky, n * n * n / 3, n};
    return Effort{{cholesky}, {cholesky}, (call[UPLO] == 'U' ? 2 : 1) * n * n}.of_products(true);
  }

  void run(Solver& solver) const override {
    const DeviceMatrix a = solver.upload(A);
    factor_cholesky(solver, call.input(A), a);
    solver.commit_factors(a);
    if (!solver.verifies()) return;
    Probe probe(solver);
    const Sampled x = probe.random(call[N]);
    probe.require_equal(cholesky_times(probe, call.output(A), x), probe.hermitian_times(solver.before(A), x));
  }

  [[nodiscard]] std::optional<Index> run_in_parts(const Parts& parts) const override {
    return factor_cholesky(parts, call.output(A));
  }

  [[nodiscard]] Index resume(const Parts& parts, Index columns) const override {
    return continue_cholesky(parts, call.output(A), columns);
  }
};

}  // namespace

template <>
void make_routine<row_of("potrf")>(const Arguments& call, UseRoutine use) {
  use(Potrf(call));
}

}  // namespace liftblas::lapack
