#include <cmath>

#include "lapack/condition.hpp"

namespace liftblas::lapack {
namespace {

// The upload has refused elements whose squares overflow, and those that underflow are nothing beside the diagonal.
template <class T>
double size_of(T element) {
  const double re = std::real(element), im = std::imag(element);
  return is_complex_v<T> ? std::sqrt(re * re + im * im) : std::abs(re);
}

// The largest sum of magnitudes in a column, or in a row.
template <class T>
double norm_of(Run& run, const HostBlock& triangle, bool by_rows) {
  constexpr Index band = 128;
  const Index n = triangle.rows;
  std::vector<double> sums(static_cast<std::size_t>(n), triangle.mask.skips_diagonal ? 1 : 0);
  run.for_each(static_cast<std::size_t>(ceil_div(n, band)), [&](std::size_t piece) {
    const Range own = Range{static_cast<Index>(piece) * band, n}.before(static_cast<Index>(piece + 1) * band);
    const Rect rect = by_rows ? Rect{own, {0, n}} : Rect{{0, n}, own};
    for (Index col = rect.cols.begin; col < rect.cols.end; ++col) {
      const Range rows = triangle.mask.rows_in({rect.rows, {col, col + 1}});
      const T* const column = reinterpret_cast<const T*>(triangle.at(0, col));
      if (by_rows) {
        for (Index row = rows.begin; row < rows.end; ++row) sums[row] += size_of(column[row]);
        continue;
      }
      double sum = 0;
#pragma omp simd reduction(+ : sum)
      for (Index row = rows.begin; row < rows.end; ++row) sum += size_of(column[row]);
      sums[col] += sum;
    }
  });
  return std::ranges::max(sums);
}

struct Trcon final : Routine {
  using Routine::Routine;

  [[nodiscard]] Effort effort() const override { return estimating(to_double(call[N]), 1); }

  void run(Solver& solver) const override {
    const HostBlock triangle = call.input(A);
    const DeviceMatrix a = solver.upload(A);
    if (call[DIAG] == 'N') solver.require_regular(a);
    const bool by_rows = call[NORM] == 'I';
    const double inverse_norm = estimate_inverse_norm(solver, std::array{Factor{triangle, a}}, by_rows);
    const double norm = with_type(call.type, [&]<class T>(T) { return norm_of<T>(solver.run(), triangle, by_rows); });
    deliver_reciprocal_condition(solver, norm, inverse_norm);
  }
};

}  // namespace

template <>
void make_routine<row_of("trcon")>(const Arguments& call, UseRoutine use) {
  use(Trcon(call));
}

}  // namespace liftblas::lapack
