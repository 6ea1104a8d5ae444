#include "lapack/near_singularity.hpp"

#include "lapack/sketch.hpp"

namespace liftblas::lapack {
namespace {

// With each row divided by its scale, and then each column by its own, the largest element of either is 1.
struct Equilibration {
  std::vector<double> rows;
  std::vector<double> cols;
};

template <class T>
Equilibration equilibrate(Run& run, const HostBlock& matrix) {
  Equilibration scales{std::vector<double>(matrix.rows), std::vector<double>(matrix.cols)};
  const auto size_at = [&](Index row, Index col) {
    return rough_magnitude(*reinterpret_cast<const T*>(matrix.at(row, col)));
  };
  const auto in_bands = [&](Index count, Index band, const auto& visit) {
    run.for_each(static_cast<std::size_t>(ceil_div(count, band)), [&](std::size_t piece) {
      const Index first = static_cast<Index>(piece) * band;
      visit(Range{first, count}.before(first + band));
    });
  };
  constexpr Index elements_a_band = 1 << 20;
  in_bands(matrix.rows, std::max<Index>(elements_a_band / matrix.cols, 64), [&](Range rows) {
    for (Index col = 0; col < matrix.cols; ++col) {
      for (Index row = rows.begin; row < rows.end; ++row)
        scales.rows[row] = std::max(scales.rows[row], size_at(row, col));
    }
  });
  in_bands(matrix.cols, ceil_div(elements_a_band, matrix.rows), [&](Range cols) {
    for (Index col = cols.begin; col < cols.end; ++col) {
      double largest = 0;
      for (Index row = 0; row < matrix.rows; ++row) {
        if (size_at(row, col) > largest * scales.rows[row]) largest = size_at(row, col) / scales.rows[row];
      }
      scales.cols[col] = largest;
    }
  });
  return scales;
}

std::vector<Number> roots_of_diagonal(Solver& solver, const HostBlock& matrix) {
  std::vector<Number> roots(static_cast<std::size_t>(matrix.rows));
  solver.run().for_each(1, [&](std::size_t /*piece*/) {
    with_type(solver.type(), [&]<class T>(T) {
      for (Index i = 0; i < matrix.rows; ++i)
        roots[i] = std::sqrt(std::real(*reinterpret_cast<const T*>(matrix.at(i, i))));
    });
  });
  return roots;
}

}  // namespace

// The cap keeps what is merely ill-conditioned on the card, such as a kernel matrix with its jitter.
double pivot_rounding(const Solver& solver, Index steps) {
  return std::min(32 * to_double(steps + 16) * solver.epsilon(), is_single(solver.type()) ? 0x1p-14 : 0x1p-38);
}

bool has_negligible_lu_pivot(Solver& solver, const HostBlock& input, double largest, std::span<const Number> diagonal,
                             std::span<const Index> pivots) {
  const auto steps = static_cast<double>(diagonal.size());
  const double rounding = pivot_rounding(solver, std::ssize(diagonal));
  const auto [least, most] = std::ranges::minmax(diagonal, {}, rough_magnitude);
  if (rough_magnitude(least) > rounding * std::max(2 * largest, rough_magnitude(most))) return false;

  Equilibration scales = with_type(solver.type(), [&]<class T>(T) { return equilibrate<T>(solver.run(), input); });
  std::vector<double> scaled(diagonal.size());
  for (std::size_t i = 0; i < scaled.size(); ++i) {
    std::swap(scales.rows[i], scales.rows[pivots[i] - 1]);
    scaled[i] = rough_magnitude(diagonal[i]) / scales.rows[i] / scales.cols[i];
  }
  // Rounding errors grow with the elements.
  const double growth = std::clamp(std::ranges::max(scaled), 1.0, std::sqrt(steps));
  return std::ranges::min(scaled) <= rounding * growth;
}

bool is_nearly_indefinite(Solver& solver, const HostBlock& input, double largest, const DeviceMatrix& lower,
                          std::span<const Number> diagonal) {
  const auto order = static_cast<double>(input.rows + 16);
  // Rounding decides by the least eigenvalue. Pivots can be far larger: those of a kernel on a grid are its cube root.
  const double suspicious = is_single(solver.type()) ? 0x1p-4 : 0x1p-10;
  if (square(std::ranges::min(diagonal, {}, rough_magnitude)) > suspicious * largest) return false;
  const std::vector<Number> roots = roots_of_diagonal(solver, input);
  double least_pivot = 1;
  for (Index i = 0; i < input.rows; ++i) least_pivot = std::min(least_pivot, square(diagonal[i] / roots[i].real()));
  if (least_pivot > suspicious) return false;

  // One step of inverse iteration estimates the least eigenvalue of the matrix scaled to a diagonal of ones.
  const Script::Temporaries temporaries(solver);
  std::vector<Number> x = roots;
  for (Index i = 0; i < input.rows; ++i) x[i] *= random_element(i, 0).real();
  const DeviceMatrix column = solver.put_numbers(x);
  for (const Op op : {Op::none, Op::adjoint}) solver.solve(Side::left, {lower, Uplo::lower, op}, column);
  const std::vector<Number> y = solver.fetch_any_numbers(column);
  double along = 0;
  double squares = 0;
  for (Index i = 0; i < input.rows; ++i) {
    along += x[i].real() * y[i].real();
    squares += square(roots[i].real() * y[i]);
  }
  const double rounding = 4 * std::sqrt(order) * solver.epsilon();
  return !(least_pivot > rounding && along > rounding * squares);
}

}  // namespace liftblas::lapack
