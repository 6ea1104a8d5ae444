#include "tests/sim/netlib.hpp"

namespace liftblas::sim {

template <>
liftblas_step_outcome simulate(Type type, const steps::Gaps& step) {
  return with_type(type, [&]<class T>(T) -> liftblas_step_outcome {
    using Complex = std::complex<RealOf<T>>;
    const Matrix<T> a(step.a);
    const T* const values = static_cast<T*>(step.values);
    const auto small_quotient = [](Complex top, Complex gap) {
      return 16 * rough_magnitude(top) < rough_magnitude(gap) ? top / gap : Complex{};
    };
    Matrix<T>(step.z).each([&](int row, int col, T& value) {
      if constexpr (is_complex_v<T>) {
        value = small_quotient(a(row, col), values[col] - values[row]);
      } else {
        const T* const imaginary = values + a.rows;
        const auto partner = [&](int i) { return imaginary[i] == 0 ? -1 : i + (imaginary[i] > 0 ? 1 : -1); };
        const auto at = [&](int i, int j) { return std::min(i, j) < 0 || std::max(i, j) >= a.rows ? 0 : a(i, j); };
        const Complex own(a(row, col), at(row, partner(col))),
            other(at(partner(row), partner(col)), -at(partner(row), col));
        const Complex of_col(values[col], imaginary[col]), of_row(values[row], imaginary[row]);
        value = (small_quotient(own + other, of_col - of_row) + small_quotient(own - other, of_col - std::conj(of_row)))
                    .real() /
                2;
      }
    });
    return {};
  });
}

}  // namespace liftblas::sim
