#include "tests/sim/netlib.hpp"

namespace liftblas::sim {

template <>
liftblas_step_outcome simulate(Type type, const steps::Norms& step) {
  return with_type(type, [&]<class T>(T) -> liftblas_step_outcome {
    std::vector<long double> squares(step.a.cols);
    Matrix<T>(step.a).each([&](int, int col, T value) { squares[col] += std::norm(std::complex<long double>(value)); });
    for (int col = 0; col < step.a.cols; ++col)
      static_cast<RealOf<T>*>(step.lengths)[col] = static_cast<RealOf<T>>(std::sqrt(squares[col]));
    return {};
  });
}

}  // namespace liftblas::sim
