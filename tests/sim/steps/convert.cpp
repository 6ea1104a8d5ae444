#include "tests/sim/netlib.hpp"

namespace liftblas::sim {

template <>
liftblas_step_outcome simulate(Type type, const steps::Convert& step) {
  return with_type(type, [&]<class T>(T) -> liftblas_step_outcome {
    with_type(other_precision(type), [&]<class From>(From) {
      const Matrix<From> from(step.a);
      Matrix<T>(step.b).each([&](int row, int col, T& value) { value = from_scalar<T>(to_scalar(from(row, col))); });
    });
    return {};
  });
}

}  // namespace liftblas::sim
