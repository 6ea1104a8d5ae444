#include <numeric>

#include "tests/sim/netlib.hpp"

namespace liftblas::sim {

template <>
liftblas_step_outcome simulate(Type type, const steps::Pstf2& step) {
  return with_type(type, [&]<class T>(T) -> liftblas_step_outcome {
    using Real = RealOf<T>;
    const Matrix<T> a(step.a), l(step.l);
    std::vector<int> rows(a.rows);
    std::iota(rows.begin(), rows.end(), 0);
    std::vector<Real> remaining(a.rows);
    for (const int row : rows) remaining[row] = std::real(a(row, row));
    const auto save = [&](int half) {
      std::ranges::copy(remaining, static_cast<Real*>(step.remaining) + half * a.rows);
      for (int i = 0; i < a.rows; ++i) static_cast<Index*>(step.positions)[half * a.rows + rows[i]] = i;
    };
    l.each([](int, int, T& value) { value = {}; });
    for (int col = 0; col < l.cols; ++col) {
      const std::span open = std::span(rows).subspan(col);
      std::iter_swap(open.begin(), std::ranges::max_element(open, {}, [&](int row) { return remaining[row]; }));
      const Real pivot = static_cast<Real*>(step.pivots)[col] = remaining[open[0]];
      for (const int row : pivot > 0 ? open : open.first(0)) {
        T sum = a(row, open[0]);
        for (int k = 0; k < col; ++k) sum -= l(row, k) * conjugate(l(open[0], k));
        l(row, col) = row == open[0] ? T(std::sqrt(pivot)) : sum / std::sqrt(pivot);
        remaining[row] -= std::norm(l(row, col));
      }
      if (l.cols - col <= 2) save(l.cols - col - 1);
    }
    return {};
  });
}

}  // namespace liftblas::sim
