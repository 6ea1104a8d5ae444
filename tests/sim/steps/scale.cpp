#include "tests/sim/netlib.hpp"

namespace liftblas::sim {

template <>
liftblas_step_outcome simulate(Type type, const steps::Scale& step) {
  return with_type(type, [&]<class T>(T) -> liftblas_step_outcome {
    Matrix<T>(step.a).each([&](int row, int col, T& value) {
      value *= static_cast<T*>(step.factors)[step.side == Side::left ? row : col];
    });
    return {};
  });
}

}  // namespace liftblas::sim
