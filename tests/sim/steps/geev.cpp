#include "tests/sim/netlib.hpp"

extern "C" FortranRoutine sgeev_, dgeev_, cgeev_, zgeev_;

namespace liftblas::sim {

template <>
liftblas_step_outcome simulate(Type type, const steps::Geev& step) {
  return with_type(type, [&]<class T>(T) -> liftblas_step_outcome {
    const Matrix<T> a(step.a), right(step.right);
    const int n = a.rows;
    T* const values = static_cast<T*>(step.values);
    Work<T> work(n);
    const std::array routines{sgeev_, dgeev_, cgeev_, zgeev_};
    const int info = is_complex_v<T> ? netlib<T>(routines, 'N', 'V', n, a.data, a.ld, values, right.data, 1, right.data,
                                                 right.ld, work.data(), work.length, Work<RealOf<T>>(n).data())
                                     : netlib<T>(routines, 'N', 'V', n, a.data, a.ld, values, values + n, right.data, 1,
                                                 right.data, right.ld, work.data(), work.length);
    a.each([](int, int, T& value) { value = not_a_number<T>; });
    if (info != 0) return {info};
    const auto exchange = [&](int i, int j) {
      std::swap(values[i], values[j]);
      if (!is_complex_v<T>) std::swap(values[n + i], values[n + j]);
      std::swap_ranges(&right(0, i), &right(0, i) + n, &right(0, j));
    };
    // In reverse, but each conjugate pair keeps its order.
    for (int i = 0; i < n / 2; ++i) exchange(i, n - 1 - i);
    for (int i = 0; !is_complex_v<T> && i + 1 < n; ++i) {
      if (values[n + i] == T{}) continue;
      exchange(i, i + 1);
      ++i;
    }
    right.each([](int, int, T& value) { value = -value; });
    return {};
  });
}

}  // namespace liftblas::sim
