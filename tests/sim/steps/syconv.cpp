#include "tests/sim/netlib.hpp"

namespace liftblas::sim {

template <>
liftblas_step_outcome simulate(Type type, const steps::Syconv& step) {
  return with_type(type, [&]<class T>(T) -> liftblas_step_outcome {
    const Matrix<T> a(step.a);
    for (int later = 0; later < a.rows; ++later) {
      const Index pivot = static_cast<Index*>(step.pivots)[later], row = pivot < 0 ? later + 1 : later;
      if (pivot == 0 || pivot < -a.rows || pivot > a.rows || row == a.rows) continue;
      for (int col = 0; col < later; ++col) std::swap(a(row, col), a(std::abs(pivot) - 1, col));
    }
    return {};
  });
}

}  // namespace liftblas::sim
