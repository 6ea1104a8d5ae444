#include "lapack/probe.hpp"

#include <cmath>

#include "blas/verify/vector_product.hpp"

namespace liftblas::lapack {
namespace {

// Times the error that independent roundings give.
constexpr double tolerance = 32;
constexpr Index elements_a_piece = 1 << 19;

template <class T>
Number element_of(const HostBlock& matrix, Index row, Index col) {
  const Number value = *reinterpret_cast<const T*>(matrix.at(row, col));
  return row == col && matrix.mask.real_diagonal ? value.real() : value;
}

// Squares near overflow or underflow say nothing, and a wrong element may be what took them there.
void require_in_range(const Sampled& x) {
  double total = 0;
  for (Index i = 0; i < x.size(); ++i) total += x.weight(i);
  const bool is_zero = std::ranges::all_of(x.values, [](Number value) { return value == Number{}; });
  if (!(total < 0x1p900 && (total > 0x1p-900 || is_zero))) throw Declined{Reason::unfit_input};
}

}  // namespace

Sampled Sampled::of(std::span<const Number> values) {
  Sampled result{{values.begin(), values.end()}, std::vector<double>(values.size())};
  std::ranges::transform(values, result.squares.begin(), square);
  return result;
}

double Sampled::weight(Index i) const { return std::max(squares[i], square(values[i])); }

Sampled Sampled::resized(Index length) const {
  Sampled result = *this;
  result.values.resize(static_cast<std::size_t>(length));
  result.squares.resize(static_cast<std::size_t>(length));
  return result;
}

Sampled Sampled::swapped(std::span<const Index> pivots, bool undoes) const {
  Sampled result = *this;
  for (Index step = 0; step < std::ssize(pivots); ++step) {
    const Index i = undoes ? std::ssize(pivots) - 1 - step : step;
    std::swap(result.values[i], result.values[pivots[i] - 1]);
    std::swap(result.squares[i], result.squares[pivots[i] - 1]);
  }
  return result;
}

Sampled Sampled::minus(const Sampled& other) const {
  Sampled result = *this;
  for (Index i = 0; i < size(); ++i) {
    result.values[i] -= other.values[i];
    result.squares[i] = weight(i) + other.weight(i);
  }
  return result;
}

Sampled Sampled::permuted(std::span<const Index> sources) const {
  Sampled result;
  for (const Index source : sources) {
    result.values.push_back(values[source]);
    result.squares.push_back(squares[source]);
  }
  return result;
}

void Sampled::add(Index i, Number factor, const Sampled& from, Index j) {
  values[i] += product(factor, from.values[j]);
  squares[i] += square(factor) * from.weight(j);
}

// The norm stays, unless the caller's tau does not fit its vector.
void Sampled::spread_rounding() {
  double total = 0;
  for (Index i = 0; i < size(); ++i) total += weight(i);
  std::ranges::fill(squares, total / static_cast<double>(size()));
}

Probe::Probe(Solver& solver) : solver_(solver) { solver_.finish_commits(); }

Sampled Probe::random(Index length) {
  Sampled x = Sampled{}.resized(length);
  for (Index i = 0; i < length; ++i) {
    // Away from zero, so that every column counts.
    const double draw = std::uniform_real_distribution<double>(-1, 1)(random_);
    x.values[i] = draw + (draw < 0 ? -1 : 1);
    x.squares[i] = square(x.values[i]);
  }
  return x;
}

// op(matrix) x is the transpose of x^T op(matrix)^T, and for an adjoint the conjugate of that of x's conjugate.
Sampled Probe::times(const HostBlock& matrix, const Sampled& x, Op op, Op symmetry) {
  require_in_range(x);
  longest_ = std::max({longest_, matrix.rows, matrix.cols});
  const auto for_each = [&](std::size_t pieces, FunctionRef<void(std::size_t)> piece) {
    solver_.run().for_each(pieces, piece);
  };
  const auto conjugated = [&](Number value) { return op == Op::adjoint ? std::conj(value) : value; };
  return with_type(solver_.type(), [&]<class T>(T) {
    typename VectorProduct<T>::Vector row(op == Op::none ? matrix.cols : matrix.rows);
    for (Index i = 0; i < std::min(row.size(), x.size()); ++i)
      row.add(i, {from_scalar<typename VectorProduct<T>::Wide>(to_scalar(conjugated(x.values[i]))), x.weight(i)});
    const auto image =
        VectorProduct<T>(for_each).times(row, {matrix, matrix, op == Op::none ? Op::transpose : Op::none, symmetry});
    Sampled y{std::vector<Number>(image.values.size()), image.squares};
    std::ranges::transform(image.values, y.values.begin(), conjugated);
    return y;
  });
}

Sampled Probe::hermitian_times(const HostBlock& triangle, const Sampled& x, Op symmetry) {
  const bool has_real_diagonal = is_complex(solver_.type()) && symmetry == Op::adjoint;
  return times(triangle.with({triangle.mask.part, false, has_real_diagonal}), x, symmetry, symmetry);
}

void Probe::walk(Index count, Index length, FunctionRef<void(Index)> step) {
  longest_ = std::max(longest_, length);
  const Index batch = ceil_div(elements_a_piece, length);
  for (Index first = 0; first < count; first += batch) {
    solver_.run().for_each(1, [&](std::size_t /*piece*/) {
      for (Index i = first; i < std::min(first + batch, count); ++i) step(i);
    });
  }
}

Number Probe::element(const HostBlock& matrix, Index row, Index col) const {
  return with_type(solver_.type(), [&]<class T>(T) { return element_of<T>(matrix, row, col); });
}

template <bool by_rows, bool is_scaled>
Sampled Probe::reflected(const HostBlock& factors, std::span<const Number> tau, Sampled x, Op op) {
  const Index length = by_rows ? factors.cols : factors.rows, count = std::ssize(tau);
  walk(count, length, [&](Index step) {
    const Index col = op == Op::none ? count - 1 - step : step;
    if (is_scaled && tau[col] == 0.0) return;
    const auto v = [&](Index row) {
      if (row == col) return Number(1);
      const Number stored = by_rows ? std::conj(element(factors, col, row)) : element(factors, row, col);
      return is_scaled ? stored / tau[col].real() : stored;
    };
    Number sum;
    for (Index row = col; row < length; ++row) sum += product(std::conj(v(row)), x.values[row]);
    sum = product(sum, op == Op::none ? tau[col] : std::conj(tau[col]));
    for (Index row = col; row < length; ++row) x.values[row] -= product(sum, v(row));
  });
  x.spread_rounding();
  return x;
}

Sampled Probe::reflect_as_linpack(const HostBlock& factors, std::span<const Number> tau, Sampled x) {
  return reflected<false, true>(factors, tau, std::move(x), Op::none);
}

Sampled Probe::reflect(const HostBlock& factors, std::span<const Number> tau, Sampled x, Op op) {
  return reflected<false>(factors, tau, std::move(x), op);
}

Sampled Probe::reflect_by_rows(const HostBlock& factors, std::span<const Number> tau, Sampled x, Op op) {
  return reflected<true>(factors, tau, std::move(x), op);
}

void Probe::require_equal(const Sampled& left, const Sampled& right) const {
  const Sampled difference = left.minus(right);
  require_in_range(difference);
  double residual = 0;
  double terms = 0;
  for (Index i = 0; i < difference.size(); ++i) {
    residual += square(difference.values[i]);
    terms += difference.squares[i];
  }
  const double allowed = tolerance * solver_.epsilon() * std::sqrt(static_cast<double>(longest_ + 16) * terms);
  if (!(std::sqrt(residual) <= allowed)) throw WrongResult{std::sqrt(residual) / allowed};
}

void verify_transfer(Solver& solver, const HostBlock& on_host, const DeviceMatrix& on_card) {
  if (!solver.verifies() || whole(on_host).empty()) return;
  const Script::Temporaries temporaries(solver);
  Probe probe(solver);
  const Sampled x = probe.random(on_host.cols);
  DeviceMatrix image = solver.put_numbers(x.values);
  if (on_host.mask.part == Uplo::full) {
    image = solver.product({on_card}, image);
  } else {
    solver.multiply(Side::left, {on_card, on_host.mask.part}, image);
  }
  probe.require_equal(probe.times(on_host, x), Sampled::of(solver.fetch_numbers(image)));
}

void commit_verified(Solver& solver, const HostBlock& output, const DeviceMatrix& from) {
  solver.commit(output, from);
  verify_transfer(solver, output, from);
}

}  // namespace liftblas::lapack
