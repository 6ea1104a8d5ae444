#include "tests/sim/netlib.hpp"

namespace liftblas::sim {

template <>
liftblas_step_outcome simulate(Type type, const steps::Copy& step) {
  return with_type(type, [&]<class T>(T) -> liftblas_step_outcome {
    const Matrix<T> to(step.b);
    Matrix<T>(step.a).each([&](int row, int col, T value) {
      value *= static_cast<RealOf<T>>(step.factor);
      (step.op == Op::none ? to(row, col) : to(col, row)) = step.op == Op::adjoint ? conjugate(value) : value;
    });
    return {};
  });
}

}  // namespace liftblas::sim
