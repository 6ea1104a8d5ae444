#include "tests/sim/netlib.hpp"

extern "C" FortranRoutine spotrf_, dpotrf_, cpotrf_, zpotrf_;

namespace liftblas::sim {

template <>
liftblas_step_outcome simulate(Type type, const steps::Potrf& step) {
  return with_type(type, [&]<class T>(T) -> liftblas_step_outcome {
    const Matrix<T> a(step.a);
    const auto factor = [&] {
      return netlib<T>({spotrf_, dpotrf_, cpotrf_, zpotrf_}, step.uplo, a.rows, a.data, a.ld);
    };
    const int info = factor_with_luck(a, factor, [](int row, int col) { return row == col ? 4 : 0; });
    a.each([&](int row, int col, T& value) {
      if (info != 0 && Mask{step.uplo}.holds(row, col) && std::max(row, col) >= info - 1) value = not_a_number<T>;
    });
    return {info};
  });
}

}  // namespace liftblas::sim
