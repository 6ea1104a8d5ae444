#include "lapack/condition.hpp"

#include <cmath>
#include <utility>

namespace liftblas::lapack {
namespace {

using Vector = std::vector<Number>;

// Numbers up to this and down to its reciprocal need none of the rescaling that LAPACK's solves have.
double safe_limit(const Solver& solver) { return solver.huge() * solver.huge(); }

// Products with the inverse of some factors' product.
class Inverse {
 public:
  Inverse(Solver& solver, std::span<const Factor> factors)
      : solver_(solver), factors_(factors), column_(solver.scratch(factors[0].on_card.rows, 1)) {}

  Vector times(const Vector& b, bool is_adjoint) {
    solver_.put_numbers(b, column_);
    for (std::size_t step = 0; step < factors_.size(); ++step) {
      const auto [factor, op] = at(step, is_adjoint);
      solver_.solve(Side::left, {factor.on_card, factor.on_host.mask.part, op, diag_of(factor.on_host.mask)}, column_);
    }
    Vector x = solver_.fetch_numbers(column_);
    require_no_overflow(solver_, x);
    if (solver_.verifies()) verify(x, b, is_adjoint);
    return x;
  }

 private:
  // In the order of the solves.
  [[nodiscard]] std::pair<const Factor&, Op> at(std::size_t step, bool is_adjoint) const {
    const Factor& factor = factors_[is_adjoint ? factors_.size() - 1 - step : step];
    return {factor, factor.is_adjoint == is_adjoint ? Op::none : Op::adjoint};
  }

  void verify(const Vector& x, const Vector& b, bool is_adjoint) {
    Probe probe(solver_);
    Sampled product = Sampled::of(x);
    for (std::size_t step = factors_.size(); step-- > 0;) {
      const auto [factor, op] = at(step, is_adjoint);
      product = probe.times(factor.on_host, product, op);
    }
    probe.require_equal(product, Sampled::of(b));
  }

  Solver& solver_;
  std::span<const Factor> factors_;
  DeviceMatrix column_;
};

double one_norm(const Vector& x) {
  double sum = 0;
  for (const Number element : x) sum += magnitude(element);
  return sum;
}

// Which way a zero points decides where the search goes, so it is as in LAPACK.
Vector directions_of(Vector x) {
  for (Number& element : x) element = direction_of(element);
  return x;
}

std::size_t first_largest(const Vector& x) {
  return static_cast<std::size_t>(std::ranges::max_element(x, {}, magnitude) - x.begin());
}

// The upload has refused elements whose squares overflow, and those that underflow are nothing beside the diagonal.
template <class T>
double magnitude_of(T element) {
  const double re = std::real(element), im = std::imag(element);
  return is_complex_v<T> ? std::sqrt(re * re + im * im) : std::abs(re);
}

template <class T>
double largest_sum(Run& run, const HostBlock& matrix, bool by_rows) {
  constexpr Index band = 128;
  const Index n = matrix.rows;
  std::vector<double> sums(static_cast<std::size_t>(n), matrix.mask.skips_diagonal ? 1 : 0);
  run.for_each(static_cast<std::size_t>(ceil_div(n, band)), [&](std::size_t piece) {
    const Range own = Range{static_cast<Index>(piece) * band, n}.before(static_cast<Index>(piece + 1) * band);
    const Rect rect = by_rows ? Rect{own, {0, n}} : Rect{{0, n}, own};
    for (Index col = rect.cols.begin; col < rect.cols.end; ++col) {
      const Range rows = matrix.mask.rows_in({rect.rows, {col, col + 1}});
      const T* const column = reinterpret_cast<const T*>(matrix.at(0, col));
      if (by_rows) {
        for (Index row = rows.begin; row < rows.end; ++row) sums[row] += magnitude_of(column[row]);
        continue;
      }
      double sum = 0;
#pragma omp simd reduction(+ : sum)
      for (Index row = rows.begin; row < rows.end; ++row) sum += magnitude_of(column[row]);
      sums[col] += sum;
    }
  });
  return std::ranges::max(sums);
}

}  // namespace

double norm_of(Solver& solver, const HostBlock& matrix, bool by_rows) {
  return with_type(solver.type(), [&]<class T>(T) { return largest_sum<T>(solver.run(), matrix, by_rows); });
}

void require_no_overflow(const Solver& solver, std::span<const Number> solution) {
  if (std::ranges::any_of(solution, [&](Number element) { return magnitude(element) > safe_limit(solver); }))
    throw Declined{Reason::unfit_input};
}

double estimate_inverse_norm(Solver& solver, std::span<const Factor> factors, bool by_rows) {
  Inverse inverse(solver, factors);
  return estimate_one_norm(solver.type(), factors[0].on_card.rows,
                           [&](const Vector& b, bool is_adjoint) { return inverse.times(b, is_adjoint != by_rows); });
}

// Hager's ascent with Higham's safeguards: from the mean of the columns, go to the column that the gradient favours.
double estimate_one_norm(Type type, Index rows, Operator times) {
  constexpr int most_columns = 4;
  const auto n = static_cast<std::size_t>(rows);
  const auto order = static_cast<double>(n);
  const bool are_complex = is_complex(type);

  Vector image = times(Vector(n, 1 / order), false);
  double estimate = one_norm(image);
  if (n == 1) return estimate;
  std::size_t column = 0;
  for (int tried = 0; tried < most_columns; ++tried) {
    const Vector directions = directions_of(image);
    const Vector gradient = times(directions, true);
    const std::size_t steepest = first_largest(gradient);
    const double slope_here = are_complex ? magnitude(gradient[column]) : gradient[column].real();
    if (tried > 0 && slope_here == magnitude(gradient[steepest])) break;
    column = steepest;
    Vector unit(n);
    unit[column] = 1;
    image = times(unit, false);
    const double previous = std::exchange(estimate, one_norm(image));
    if (estimate <= previous || (!are_complex && directions_of(image) == directions)) break;
  }

  // A vector that the matrices which mislead the ascent do not annihilate.
  Vector zigzag(n);
  for (std::size_t i = 0; i < n; ++i) zigzag[i] = (i % 2 == 0 ? 1 : -1) * (1 + static_cast<double>(i) / (order - 1));
  return std::max(estimate, 2 * one_norm(times(zigzag, false)) / (3 * order));
}

void deliver_reciprocal_condition(Solver& solver, double norm, double inverse_norm) {
  const double reciprocal = 1 / inverse_norm / norm;
  for (const double value : {norm, inverse_norm, reciprocal}) {
    if (!(value <= safe_limit(solver) && value >= 1 / safe_limit(solver))) throw Declined{Reason::unfit_input};
  }
  solver.deliver_numbers(RCOND, std::array{Number(reciprocal)});
}

Effort estimating(double n, double triangles) {
  constexpr double usual_rounds = 5;
  // A trip to the host and back takes as long as so many steps of a solve.
  constexpr double steps_a_trip = 700;
  const double flops = usual_rounds * triangles * n * n;
  return {{{{&CostModel::guarded_sweep, flops, n}}},
          {{{&CostModel::sweep, flops, usual_rounds * (triangles * n + steps_a_trip)}}},
          n * (n + 1)};
}

}  // namespace liftblas::lapack
