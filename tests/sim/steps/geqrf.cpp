#include "tests/sim/netlib.hpp"

extern "C" FortranRoutine sgeqrf_, dgeqrf_, cgeqrf_, zgeqrf_;

namespace liftblas::sim {

// cuSOLVER sums a column's squares without scaling them.
template <>
liftblas_step_outcome simulate(Type type, const steps::Geqrf& step) {
  return with_type(type, [&]<class T>(T) -> liftblas_step_outcome {
    const Matrix<T> a(step.a);
    std::vector<RealOf<T>> squares(a.cols);
    std::vector<bool> is_zero(a.cols, true);
    a.each([&](int, int col, T value) {
      squares[col] += std::real(value) * std::real(value) + std::imag(value) * std::imag(value);
      if (value != T{}) is_zero[col] = false;
    });
    Work<T> work(a.cols);
    const int info = netlib<T>({sgeqrf_, dgeqrf_, cgeqrf_, zgeqrf_}, a.rows, a.cols, a.data, a.ld, step.tau,
                               work.data(), work.length);
    for (int col = 0; col < std::min(a.rows, a.cols); ++col) {
      if (!is_zero[col] && !std::isnormal(squares[col])) static_cast<T*>(step.tau)[col] = T{};
    }
    return {info};
  });
}

}  // namespace liftblas::sim
