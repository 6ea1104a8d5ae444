#include "tests/sim/netlib.hpp"

extern "C" FortranRoutine sgesvd_, dgesvd_, cgesvd_, zgesvd_;

namespace liftblas::sim {

template <>
liftblas_step_outcome simulate(Type type, const steps::Gesvd& step) {
  return with_type(type, [&]<class T>(T) -> liftblas_step_outcome {
    const Matrix<T> a(step.a), u(step.u), vt(step.v);
    Work<T> work(a.rows + a.cols);
    const auto run = [&](auto... real_work) {
      return netlib<T>({sgesvd_, dgesvd_, cgesvd_, zgesvd_}, 'S', 'S', a.rows, a.cols, a.data, a.ld, step.values,
                       u.data, u.ld, vt.data, vt.ld, work.data(), work.length, real_work...);
    };
    const int info = is_complex_v<T> ? run(Work<RealOf<T>>(a.cols).data()) : run();
    a.each([](int, int, T& value) { value = not_a_number<T>; });
    negate_even_columns(u);
    vt.each([](int row, int, T& value) { value = row % 2 == 0 ? -value : value; });
    return {info};
  });
}

template <>
liftblas_step_outcome simulate(Type type, const steps::Gesvdp& step) {
  return with_type(type, [&]<class T>(T) -> liftblas_step_outcome {
    using Real = RealOf<T>;
    const Index n = step.a.cols;
    std::vector<T> elements(n * n, not_a_number<T>);
    const steps::Matrix vt{elements.data(), n, n, n};
    const liftblas_step_outcome outcome = simulate(type, steps::Gesvd{step.a, step.values, step.u, vt});
    const Matrix<T> v(step.v);
    Matrix<T>(vt).each([&](int row, int col, T value) { v(col, row) = conjugate(value); });
    for (const Matrix<T>& vectors : {Matrix<T>(step.u), v}) {
      for (Index col = 1; col < vectors.cols; ++col)
        std::fill(&vectors(vectors.rows, col - 1), &vectors(0, col), not_a_number<T>);
    }
    const std::span values(static_cast<Real*>(step.values), n);
    const bool is_regular = values.front() == 0 || values.back() / values.front() > 2 * epsilon<T>;
    blur(values);
    if (is_regular) return outcome;
    const Real shift = (n < 8 ? 10 * epsilon<T> : std::sqrt(epsilon<T>)) * values.front();
    for (Real& value : values) value += shift;
    return {outcome.info, std::max<double>(shift, std::numeric_limits<double>::min())};
  });
}

}  // namespace liftblas::sim
