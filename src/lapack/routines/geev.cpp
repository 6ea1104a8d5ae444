// geev, and ggev for a pencil.
#include "lapack/convention.hpp"
#include "lapack/eigensystem.hpp"

namespace liftblas::lapack {
namespace {

struct Geev final : Routine {
  using Routine::Routine;

  [[nodiscard]] Effort effort() const override {
    const double n = to_double(call[N]), cube = n * n * n;
    const double sides = (call[JOBVL] == 'V' ? 1 : 0) + (call[JOBVR] == 'V' ? 1 : 0);
    if (call.has(B)) return effort_of_general(n, reducing_pencil(call, 1 + sides / 2), true);
    return effort_of_general(n, {&CostModel::schur, (sides == 0 ? 11 : 16 + 2 * sides) * cube, n}, call[JOBVL] == 'V');
  }

  void run(Solver& solver) const override {
    GeneralProblem problem(solver, call);
    solver.expect_output(call.output(VR));
    Eigensystem system = problem.solve();
    if (call.has(B)) problem.polish(system);
    problem.require_right(system);
    if (call[JOBVL] == 'V') commit_verified(solver, call.output(VL), problem.left_vectors(system));
    commit_verified(solver, call.output(VR), system.vectors);
    if (!call.has(B)) return solver.deliver_eigenvalues(W, WI, system.values);
    std::vector<Number> betas;
    for (Number& value : system.values) value *= betas.emplace_back(problem.beta_of(value)).real();
    solver.deliver_eigenvalues(ALPHA, ALPHAI, system.values);
    solver.deliver_numbers(BETA, betas);
  }

  void finish(const CpuLapack& /*cpu_lapack*/) const override { order_eigenpairs(call); }

  void stand_in_for_gpu(FunctionRef<void()> cpu_lapack) const override {
    cpu_lapack();
    if (call.has_succeeded()) order_eigenpairs(call);
  }
};

}  // namespace

template <>
void make_routine<row_of("geev")>(const Arguments& call, UseRoutine use) {
  use(Geev(call));
}

template <>
void make_routine<row_of("ggev")>(const Arguments& call, UseRoutine use) {
  use(Geev(call));
}

template <>
void make_routine<row_of("ggev3")>(const Arguments& call, UseRoutine use) {
  use(Geev(call));
}

}  // namespace liftblas::lapack
