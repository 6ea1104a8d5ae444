#include "lapack/convention.hpp"

#include <numeric>
#include <utility>

#include "system/signal_block.hpp"

namespace liftblas::lapack {
namespace {

constexpr double slant = 0.3819660112501051;

// Positive, so that a vector of one sign comes out positive.
double fixed_element(Index i) { return 1.25 + noise(static_cast<std::uint64_t>(i + 1) * 0xD134'2543'DE82'EF95); }

template <class T>
T& entry(const HostBlock& matrix, Index row, Index col = 0) {
  return *reinterpret_cast<T*>(matrix.at(row, col));
}

template <class T>
void multiply_by(Number factor, T& element) {
  element = from_scalar<T>(to_scalar(product(factor, element)));
}

template <class T>
void scale_column(const HostBlock& matrix, Index col, Number factor) {
  for (Index row = 0; factor != 1.0 && row < matrix.rows; ++row) multiply_by(factor, entry<T>(matrix, row, col));
}

// Against `image`, or else the fixed vector.
template <class T>
Number orienting_factor(const HostBlock& vectors, Index col, const Number* image = nullptr) {
  Number sum;
  for (Index row = 0; row < vectors.rows; ++row)
    sum += product(std::conj(Number(entry<T>(vectors, row, col))), image != nullptr ? image[row] : fixed_element(row));
  return is_finite(sum) ? direction_of(sum) : 1;
}

// A few rows at a time, which lie together in memory.
template <class T>
void orient_pairs(const HostBlock& u, const HostBlock& vt, Index pairs) {
  constexpr Index band = 32;
  for (Index first = 0; first < vt.rows; first += band) {
    const Index count = std::min(band, vt.rows - first);
    std::array<Number, band> factors{};
    for (Index col = 0; col < vt.cols; ++col) {
      const double weight = fixed_element(col);
      for (Index i = 0; i < count; ++i) factors[i] += weight * Number(entry<T>(vt, first + i, col));
    }
    for (Number& factor : factors) factor = is_finite(factor) ? direction_of(factor) : 1;
    for (Index col = 0; col < vt.cols; ++col) {
      for (Index i = 0; i < count; ++i) multiply_by(std::conj(factors[i]), entry<T>(vt, first + i, col));
    }
    for (Index i = 0; i < count && first + i < std::min(pairs, u.cols); ++i) scale_column<T>(u, first + i, factors[i]);
  }
}

// What geev or ggev returns. A real type has the imaginary parts apart, and a pair of vectors as two real columns.
struct GeneralEigenpairs {
  explicit GeneralEigenpairs(const Arguments& call)
      : values(call.output(call.has(W) ? W : ALPHA)), left(call.output(VL)), right(call.output(VR)) {
    if (!is_complex(call.type)) imaginary_parts = call.output(call.has(W) ? WI : ALPHAI);
    if (call.has(BETA)) betas = call.output(BETA);
  }

  HostBlock values;
  HostBlock imaginary_parts{};
  HostBlock betas{};
  HostBlock left;
  HostBlock right;
};

// One column, or in a real type the two that stand for a complex vector.
template <class T>
class Eigenvector {
 public:
  Eigenvector(const HostBlock& vectors, Index col, bool is_pair) : vectors_(vectors), col_(col), is_pair_(is_pair) {}

  void normalise() const {
    if (!normalise_in_range()) {
      normalise_largest();
      normalise_in_range();
    }
  }

  // NOLINTNEXTLINE(modernize-use-nodiscard): it fails only if the squares overflow or underflow
  bool normalise_in_range() const {
    // Compensated, since the errors of adding equal squares all go one way.
    double squares = 0, excess = 0;
    Index top = 0;
    Number sum;
    for (Index row = 0; row < vectors_.rows; ++row) {
      const double term = square(at(row)) - excess, before = std::exchange(squares, squares + term);
      excess = (squares - before) - term;
      if (square(at(row)) > square(at(top))) top = row;
      sum += fixed_element(row) * at(row);
    }
    if (!std::isnormal(squares)) return false;
    Number factor = std::conj(direction_of(at(top))) / std::sqrt(squares);
    if (product(factor, sum).real() < 0) factor = -factor;
    double largest = 0;
    for (Index row = 0; row < vectors_.rows; ++row) {
      set(row, product(factor, at(row)));
      largest = std::max(largest, square(at(row)));
    }
    // Rounding must not leave another element larger.
    const double real = at(top).real();
    const bool is_overtaken = square(real) < largest;
    set(top, is_overtaken ? std::copysign(std::sqrt(largest), real) : real);
    return true;
  }

  // As ggev's, whose phase is free.
  void normalise_largest() const {
    Number sum;
    for (Index row = 0; row < vectors_.rows; ++row) sum += fixed_element(row) * at(row);
    const Number phase = std::conj(direction_of(sum));
    double largest = 0;
    for (Index row = 0; row < vectors_.rows; ++row)
      largest = std::max(largest, rough_magnitude(product(phase, at(row))));
    for (Index row = 0; std::isnormal(largest) && row < vectors_.rows; ++row)
      set(row, product(phase, at(row)) / largest);
  }

 private:
  [[nodiscard]] Number at(Index row) const {
    const Number element = entry<T>(vectors_, row, col_);
    return is_pair_ ? Number(element.real(), std::real(entry<T>(vectors_, row, col_ + 1))) : element;
  }

  void set(Index row, Number value) const {
    entry<T>(vectors_, row, col_) = from_scalar<T>(to_scalar(value));
    if (is_pair_) entry<T>(vectors_, row, col_ + 1) = from_scalar<T>({value.imag()});
  }

  HostBlock vectors_;
  Index col_;
  bool is_pair_;
};

template <class T>
Number value_at(const GeneralEigenpairs& pairs, Index i) {
  const Number value = entry<T>(pairs.values, i);
  return is_complex_v<T> ? value : Number(value.real(), std::real(entry<T>(pairs.imaginary_parts, i)));
}

template <class T>
void normalise_typed(const GeneralEigenpairs& pairs) {
  for (Index col = 0; col < pairs.values.rows; ++col) {
    const bool is_pair = !is_complex_v<T> && value_at<T>(pairs, col).imag() != 0 && col + 1 < pairs.values.rows;
    for (const HostBlock& vectors : {pairs.left, pairs.right}) {
      const Eigenvector<T> vector(vectors, col, is_pair);
      pairs.betas.rows > 0 ? vector.normalise_largest() : vector.normalise();
    }
    if (is_pair) ++col;
  }
}

template <class T>
void order_typed(const GeneralEigenpairs& pairs, std::span<std::int32_t> sources) {
  const Index n = std::ssize(sources);
  // Conjugates in a real type have the first one's key, and keep their order.
  const auto key = [&](Index own) {
    const Index i = !is_complex_v<T> && own > 0 && value_at<T>(pairs, own).imag() < 0 ? own - 1 : own;
    const Number beta = pairs.betas.rows > 0 ? Number(entry<T>(pairs.betas, i)) : 1;
    return order_key(type_of<T>, product(value_at<T>(pairs, i), std::conj(direction_of(beta)))) / magnitude(beta);
  };
  std::iota(sources.begin(), sources.end(), 0);
  if (std::ranges::any_of(sources, [&](Index i) { return std::isnan(key(i)); })) return;
  std::ranges::sort(sources, [&](Index i, Index j) { return key(i) != key(j) ? key(i) > key(j) : i < j; });

  const auto exchange = [&](Index i, Index j) {
    std::swap(entry<T>(pairs.values, i), entry<T>(pairs.values, j));
    if (!is_complex_v<T>) std::swap(entry<T>(pairs.imaginary_parts, i), entry<T>(pairs.imaginary_parts, j));
    if (pairs.betas.rows > 0) std::swap(entry<T>(pairs.betas, i), entry<T>(pairs.betas, j));
    for (const HostBlock& vectors : {pairs.left, pairs.right}) {
      if (vectors.rows > 0)
        std::swap_ranges(&entry<T>(vectors, 0, i), &entry<T>(vectors, n, i), &entry<T>(vectors, 0, j));
    }
  };
  // Cycle by cycle. A place that has its value is marked as its own source.
  for (Index start = 0; start < n; ++start) {
    for (Index place = start;;) {
      const Index source = std::exchange(sources[place], static_cast<std::int32_t>(place));
      if (source == start || source == place) break;
      exchange(std::exchange(place, source), source);
    }
  }
  normalise_typed<T>(pairs);
}

}  // namespace

std::vector<Number> orienting_factors(Solver& solver, const DeviceMatrix& vectors) {
  const Script::Temporaries temporaries(solver);
  std::vector<Number> fixed(static_cast<std::size_t>(vectors.rows));
  for (Index row = 0; row < vectors.rows; ++row) fixed[row] = fixed_element(row);
  std::vector<Number> factors = solver.fetch_numbers(solver.product({vectors, Op::adjoint}, solver.put_numbers(fixed)));
  std::ranges::transform(factors, factors.begin(), direction_of);
  return factors;
}

void orient_columns(Type type, const HostBlock& vectors) {
  with_type(type, [&]<class T>(T) {
    for (Index col = 0; col < vectors.cols; ++col) scale_column<T>(vectors, col, orienting_factor<T>(vectors, col));
  });
}

void multiply_fixed_vector(Type type, const HostBlock& matrix, Number* image) {
  std::fill_n(image, matrix.rows, Number());
  with_type(type, [&]<class T>(T) {
    for (Index col = 0; col < matrix.cols; ++col) {
      const double weight = fixed_element(col);
      for (Index row = 0; row < matrix.rows; ++row) image[row] += weight * Number(entry<T>(matrix, row, col));
    }
  });
}

void orient_singular_vectors(Type type, const HostBlock& u, const HostBlock& vt, Index pairs, const Number* image) {
  with_type(type, [&]<class T>(T) {
    orient_pairs<T>(u, vt, pairs);
    for (Index col = vt.rows > 0 ? pairs : 0; col < u.cols; ++col)
      scale_column<T>(u, col, orienting_factor<T>(u, col, col < pairs ? image : nullptr));
  });
}

double order_key(Type type, Number value) {
  return value.real() + slant * (is_complex(type) ? value.imag() : std::abs(value.imag()));
}

void order_eigenpairs(const Arguments& call) {
  const QuietArithmetic arithmetic;
  // The workspace's first element is a result.
  void* const scratch = static_cast<std::byte*>(call.address(WORK)) + element_size(call.type);
  const std::span sources(static_cast<std::int32_t*>(scratch), static_cast<std::size_t>(call[N]));
  with_type(call.type, [&]<class T>(T) { order_typed<T>(GeneralEigenpairs(call), sources); });
}

void normalise_eigenvectors(const Arguments& call) {
  const QuietArithmetic arithmetic;
  with_type(call.type, [&]<class T>(T) { normalise_typed<T>(GeneralEigenpairs(call)); });
}

}  // namespace liftblas::lapack
