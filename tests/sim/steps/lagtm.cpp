#include "tests/sim/netlib.hpp"

namespace liftblas::sim {

template <>
liftblas_step_outcome simulate(Type type, const steps::Lagtm& step) {
  return with_type(type, [&]<class T>(T) -> liftblas_step_outcome {
    const Matrix<T> a(step.a);
    const bool is_left = step.side == Side::left;
    const int order = is_left ? a.rows : a.cols;
    const auto band = [&](int row, int col) {
      return static_cast<T*>(step.bands)[(1 + col - row) * order + std::min(row, col)];
    };
    Matrix<T>(step.b).each([&](int row, int col, T& value) {
      value = step.beta == 0 ? T{} : value * static_cast<RealOf<T>>(step.beta);
      const int line = is_left ? row : col;
      for (int k = std::max(line - 1, 0); k < std::min(line + 2, order); ++k)
        value += is_left ? band(row, k) * a(k, col) : a(row, k) * band(k, col);
    });
    return {};
  });
}

}  // namespace liftblas::sim
