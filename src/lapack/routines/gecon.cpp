#include <cmath>

#include "lapack/condition.hpp"

namespace liftblas::lapack {
namespace {

struct Gecon final : Routine {
  using Routine::Routine;

  // LAPACK's versions differ on a norm that is not finite.
  [[nodiscard]] bool is_valid() const override { return std::isfinite(call.real(ANORM)) && call.real(ANORM) >= 0; }
  [[nodiscard]] bool has_work() const override { return call[N] > 0 && call.real(ANORM) != 0; }
  // LAPACK's own latdf calls so, and then takes a null vector from the workspace.
  [[nodiscard]] std::optional<Reason> objection() const override {
    return call[NORM] == 'I' && call.real(ANORM) == 1 && call[N] <= 8 ? std::optional(Reason::small) : std::nullopt;
  }
  [[nodiscard]] Effort effort() const override { return estimating(to_double(call[N]), 2); }

  void run(Solver& solver) const override {
    const DeviceMatrix a = solver.upload(A);
    solver.require_regular(a);
    const std::array factors{Factor{call.input(A).with({Uplo::lower, true}), a},
                             Factor{call.input(A).with({Uplo::upper}), a}};
    deliver_reciprocal_condition(solver, call.real(ANORM), estimate_inverse_norm(solver, factors, call[NORM] == 'I'));
  }
};

}  // namespace

template <>
void make_routine<row_of("gecon")>(const Arguments& call, UseRoutine use) {
  use(Gecon(call));
}

}  // namespace liftblas::lapack
