#include <cmath>

#include "lapack/condition.hpp"

namespace liftblas::lapack {
namespace {

struct Pocon final : Routine {
  using Routine::Routine;

  // LAPACK's versions differ on a norm that is not finite.
  [[nodiscard]] bool is_valid() const override { return std::isfinite(call.real(ANORM)) && call.real(ANORM) >= 0; }
  [[nodiscard]] bool has_work() const override { return call[N] > 0 && call.real(ANORM) != 0; }
  [[nodiscard]] Effort effort() const override { return estimating(to_double(call[N]), 2); }

  void run(Solver& solver) const override {
    const DeviceMatrix a = solver.upload(A);
    solver.require_regular(a);
    const std::array factors{Factor{call.input(A), a, call[UPLO] == 'U'}, Factor{call.input(A), a, call[UPLO] == 'L'}};
    deliver_reciprocal_condition(solver, call.real(ANORM), estimate_inverse_norm(solver, factors, false));
  }
};

}  // namespace

template <>
void make_routine<row_of("pocon")>(const Arguments& call, UseRoutine use) {
  use(Pocon(call));
}

}  // namespace liftblas::lapack
