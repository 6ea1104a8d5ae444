#include "tests/sim/netlib.hpp"

namespace liftblas::sim {

template <>
liftblas_step_outcome simulate(Type type, const steps::Set& step) {
  return with_type(type, [&]<class T>(T) -> liftblas_step_outcome {
    Matrix<T>(step.a).each([&](int row, int col, T& value) {
      if (Mask{step.part}.holds(row, col)) value = from_scalar<T>({row == col ? step.diagonal : step.beside});
    });
    return {};
  });
}

}  // namespace liftblas::sim
