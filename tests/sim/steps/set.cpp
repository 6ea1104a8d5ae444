#include "tests/sim/netlib.hpp"

namespace liftblas::sim {

template <>
liftblas_step_outcome simulate(Type type, const steps::Clear& step) {
  return with_type(type, [&]<class T>(T) -> liftblas_step_outcome {
    Matrix<T>(step.a).each([](int, int, T& value) { value = T{}; });
    return {};
  });
}

template <>
liftblas_step_outcome simulate(Type type, const steps::Identity& step) {
  return with_type(type, [&]<class T>(T) -> liftblas_step_outcome {
    Matrix<T>(step.a).each([](int row, int col, T& value) { value = T(row == col ? 1 : 0); });
    return {};
  });
}

}  // namespace liftblas::sim
