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
    if (std::ranges::any_of(x, [&](Number element) { return magnitude(element) > safe_limit(solver_); }))
      throw Declined{Reason::unfit_input};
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

}  // namespace

// Hager's ascent with Higham's safeguards: from the mean of the columns, go to the column that the gradient favours.
double estimate_inverse_norm(Solver& solver, std::span<const Factor> factors, bool by_rows) {
  constexpr int most_columns = 4;
  const auto n = static_cast<std::size_t>(factors[0].on_card.rows);
  const auto order = static_cast<double>(n);
  const bool are_complex = is_complex(solver.type());
  Inverse inverse(solver, factors);

  Vector image = inverse.times(Vector(n, 1 / order), by_rows);
  double estimate = one_norm(image);
  if (n == 1) return estimate;
  std::size_t column = 0;
  for (int tried = 0; tried < most_columns; ++tried) {
    const Vector directions = directions_of(image);
    const Vector gradient = inverse.times(directions, !by_rows);
    const std::size_t steepest = first_largest(gradient);
    const double slope_here = are_complex ? magnitude(gradient[column]) : gradient[column].real();
    if (tried > 0 && slope_here == magnitude(gradient[steepest])) break;
    column = steepest;
    Vector unit(n);
    unit[column] = 1;
    image = inverse.times(unit, by_rows);
    const double previous = std::exchange(estimate, one_norm(image));
    if (estimate <= previous || (!are_complex && directions_of(image) == directions)) break;
  }

  // A vector that the matrices which mislead the ascent do not annihilate.
  Vector zigzag(n);
  for (std::size_t i = 0; i < n; ++i) zigzag[i] = (i % 2 == 0 ? 1 : -1) * (1 + static_cast<double>(i) / (order - 1));
  return std::max(estimate, 2 * one_norm(inverse.times(zigzag, by_rows)) / (3 * order));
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
