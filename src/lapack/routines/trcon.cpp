#include "lapack/condition.hpp"

namespace liftblas::lapack {
namespace {

struct Trcon final : Routine {
  using Routine::Routine;

  [[nodiscard]] Effort effort() const override { return estimating(to_double(call[N]), 1); }

  void run(Solver& solver) const override {
    const HostBlock triangle = call.input(A);
    const DeviceMatrix a = solver.upload(A);
    if (call[DIAG] == 'N') solver.require_regular(a);
    const bool by_rows = call[NORM] == 'I';
    const double inverse_norm = estimate_inverse_norm(solver, std::array{Factor{triangle, a}}, by_rows);
    deliver_reciprocal_condition(solver, norm_of(solver, triangle, by_rows), inverse_norm);
  }
};

}  // namespace

template <>
void make_routine<row_of("trcon")>(const Arguments& call, UseRoutine use) {
  use(Trcon(call));
}

}  // namespace liftblas::lapack
