#include "tests/sim/netlib.hpp"

extern "C" FortranRoutine strsyl_, dtrsyl_, ctrsyl_, ztrsyl_;

namespace liftblas::sim {

template <>
liftblas_step_outcome simulate(Type type, const steps::Trsyl& step) {
  return with_type(type, [&]<class T>(T) -> liftblas_step_outcome {
    const auto cleaned = [](const Matrix<T>& form) {
      std::vector<T> elements;
      form.each([&](int row, int col, T value) {
        const bool counts = row <= col || (row == col + 1 && !is_complex_v<T> && rough_magnitude(value) > 0);
        elements.push_back(counts ? value : T{});
      });
      return elements;
    };
    const Matrix<T> c(step.c);
    RealOf<T> scale = 1;
    netlib<T>({strsyl_, dtrsyl_, ctrsyl_, ztrsyl_}, 'C', 'N', 1, c.rows, c.cols, cleaned(Matrix<T>(step.a)).data(),
              c.rows, cleaned(Matrix<T>(step.b)).data(), c.cols, c.data, c.ld, &scale);
    c.each([&](int, int, T& value) { value /= scale; });
    return {};
  });
}

}  // namespace liftblas::sim
