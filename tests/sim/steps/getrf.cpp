#include "tests/sim/netlib.hpp"

extern "C" FortranRoutine sgetrf_, dgetrf_, cgetrf_, zgetrf_;

namespace liftblas::sim {

template <>
liftblas_step_outcome simulate(Type type, const steps::Getrf& step) {
  return with_type(type, [&]<class T>(T) -> liftblas_step_outcome {
    const Matrix<T> a(step.a);
    std::vector<int> pivots(std::min(a.rows, a.cols));
    const auto factor = [&] {
      return netlib<T>({sgetrf_, dgetrf_, cgetrf_, zgetrf_}, a.rows, a.cols, a.data, a.ld, pivots.data());
    };
    const int info = factor_with_luck(a, factor, [](int row, int col) { return (row * 7 + col) * (col + 3) % 5 - 2; });
    std::ranges::copy(pivots, static_cast<Index*>(step.ipiv));
    return {info};
  });
}

}  // namespace liftblas::sim
