#include "lapack/small_values.hpp"

namespace liftblas::lapack {
namespace {

// In roundings of the least scale. The errors that they are compared with are bounds, ten times the usual ones or more.
constexpr double good_error = 8;
constexpr double tolerable_error = 100;
constexpr double wide_gap = 1e4;

// The least and the largest of the `most` largest sizes that are not zero, and how many there are.
struct Extremes {
  Extremes(std::vector<double> sizes, Index most) {
    std::erase(sizes, 0.0);
    count = std::min(std::ssize(sizes), most);
    if (count == 0) return;
    std::ranges::nth_element(sizes, sizes.begin() + count - 1, std::greater());
    least = sizes[count - 1];
    largest = std::ranges::max(sizes);
  }

  Index count = 0;
  double least = 1;
  double largest = 1;
};

}  // namespace

// A row of D A D goes with its element of D, and the values with the square. But a tridiagonal matrix is not rounded
// by any reduction, so LAPACK can find values far below its rows' sizes unless the diagonal stands in the way.
Grading Grading::of_hermitian(std::span<const double> rows, std::span<const Number> diagonal, bool is_tridiagonal) {
  const Extremes sizes({rows.begin(), rows.end()}, std::ssize(rows));
  double least = sizes.largest;
  for (std::size_t i = 0; i < rows.size(); ++i) {
    const double of_row = is_tridiagonal ? 0 : rows[i] / sizes.largest * rows[i];
    if (rows[i] > 0) least = std::min(least, std::max(std::abs(diagonal[i].real()), of_row));
  }
  return {least, sizes.largest / sizes.least, std::ssize(rows) - sizes.count};
}

// A tall matrix's small rows matter only where it has too few large ones. A bidiagonal one is not rounded at all.
Grading Grading::of_general(std::vector<double> rows, std::vector<double> cols, bool is_bidiagonal) {
  const Index order = std::ssize(cols);
  const Extremes of_rows(std::move(rows), order), of_cols(std::move(cols), order);
  return {is_bidiagonal ? 0 : of_rows.least / of_rows.largest * of_cols.least,
          std::max(of_rows.largest / of_rows.least, of_cols.largest / of_cols.least),
          order - std::min(of_rows.count, of_cols.count)};
}

double negligible_error(const Solver& solver) { return is_single(solver.type()) ? 1e-4 : 1e-9; }

bool is_beyond_refining(const Solver& solver, const Grading& grading) {
  return grading.spread > (is_single(solver.type()) ? 1e5 : 1e12);
}

DeviceMatrix project(Solver& solver, const DeviceMatrix& left, const Term& matrix, const DeviceMatrix& right) {
  const DeviceMatrix projected = solver.scratch(left.cols, right.cols);
  const Script::Temporaries temporaries(solver);
  solver.multiply(Op::adjoint, left, Op::none, solver.product(matrix, right), projected);
  return projected;
}

SmallValues::SmallValues(const Solver& solver, const Grading& grading, std::span<Number> values, double error,
                         Range wanted)
    : epsilon_(solver.epsilon()),
      negligible_(negligible_error(solver)),
      grading_(grading),
      values_(values),
      wanted_(wanted) {
  plan({0, std::ssize(values)}, error);
}

void SmallValues::replace(std::span<const Number> found, double error) {
  // A neighbour that was not found again may be on the wrong side of them, by no more than its error.
  const bool ascends = values_.front().real() <= values_.back().real();
  for (Index i = next_.begin; i < next_.end; ++i) {
    Number& value = values_[i] = found[i - next_.begin];
    const auto precedes = [&](Number a, Number b) { return ascends ? a.real() < b.real() : a.real() > b.real(); };
    if (next_.begin > 0) value = std::max(value, values_[next_.begin - 1], precedes);
    if (next_.end < std::ssize(values_)) value = std::min(value, values_[next_.end], precedes);
  }
  plan(next_, error);
}

void SmallValues::plan(Range found, double error) {
  const auto size_at = [&](Index i) { return std::abs(values_[i].real()); };
  const double norm = std::max(size_at(found.begin), size_at(found.end - 1));
  const double rounding = epsilon_ * grading_.least_scale;
  const Range small = below(std::min(error / negligible_, norm / 4), found);
  next_ = {};
  if (small.within(wanted_).empty() || error <= std::max(good_error * rounding, lasting_error_)) {
    are_lost_ = lasting_error_ > tolerable_error * rounding && has_any_below(lasting_error_ / negligible_);
    return;
  }
  double least_left = norm;
  if (small.begin > found.begin) least_left = std::min(least_left, size_at(small.begin - 1));
  if (small.end < found.end) least_left = std::min(least_left, size_at(small.end));
  lasting_error_ += error / least_left * error;
  // Values as small as the least scale are to be expected among those that cannot be told from zero yet. Not so below
  // a wide gap, as a penalty makes: the next pass shows them.
  const bool has_gap = least_left > wide_gap * std::max({size_at(small.begin), size_at(small.end - 1), error});
  are_lost_ = !has_gap && lasting_error_ > negligible_ * grading_.least_scale && has_any_below(error);
  if (!are_lost_) next_ = small;
}

Range SmallValues::below(double limit, Range among) const {
  const auto is_large = [&](Index i) { return std::abs(values_[i].real()) >= limit; };
  while (!among.empty() && is_large(among.begin)) ++among.begin;
  while (!among.empty() && is_large(among.end - 1)) --among.end;
  return among;
}

bool SmallValues::has_any_below(double limit) const {
  const Range tiny = below(limit, {0, std::ssize(values_)});
  return tiny.size() > grading_.zeros && !tiny.within(wanted_).empty();
}

}  // namespace liftblas::lapack
