#include "tests/sim/netlib.hpp"

namespace liftblas::sim {

template <>
liftblas_step_outcome simulate(Type type, const steps::Mirror& step) {
  return with_type(type, [&]<class T>(T) -> liftblas_step_outcome {
    const Matrix<T> a(step.a);
    a.each([&](int row, int col, T& value) {
      if (row == col) value = on_diagonal(step.op, value);
      if (row <= col) return;
      const T opposite = flipped(step.op, a(col, row));
      if (step.source != Uplo::lower) value = step.source == Uplo::upper ? opposite : (value + opposite) / RealOf<T>{2};
      a(col, row) = flipped(step.op, value);
    });
    return {};
  });
}

}  // namespace liftblas::sim
