#include "lapack/sample.hpp"

#include <cmath>

#include "lapack/number.hpp"

namespace liftblas::lapack {

Sample::Sample(const Arguments& shape, Contents contents, std::uint64_t seed, ForEach for_each, bool is_ilp64)
    : OwnCall(shape, is_ilp64), contents_(contents), seed_(seed) {
  fill(for_each);
}

void Sample::fill(ForEach for_each) const {
  with_type(arguments().type, [&]<class Value>(Value) {
    arguments().symbol().for_each_parameter([&](const Parameter& parameter, std::size_t place) {
      if (parameter.kind == Kind::vector) fill_vector<Value>(parameter);
      if (parameter.kind != Kind::matrix) return;
      const Extent extent = arguments().input(parameter.name);
      // A small matrix stays in this core's cache.
      const Index pieces = std::clamp<Index>(whole(extent).area() >> 19, 1, 256);
      const auto fill_piece = [&](std::size_t piece) {
        const auto part = static_cast<Index>(piece);
        for (Index col = extent.cols * part / pieces; col < extent.cols * (part + 1) / pieces; ++col)
          fill_column<Value>(parameter, ((place + 1) << 58) + (seed_ << 40), col);
      };
      pieces == 1 ? fill_piece(0) : for_each(pieces, fill_piece);
    });
  });
}

// Noise of norm about 1, and a diagonal from 2 to 4.
template <class Value>
void Sample::fill_column(const Parameter& parameter, std::uint64_t seed, Index col) const {
  const HostBlock matrix = arguments().input(parameter.name);
  const Contents contents = parameter.name == A || contents_ == Contents::scrambled ? contents_ : Contents::definite;
  const bool is_indefinite = contents == Contents::scrambled && parameter.name == A && arguments().has(UPLO) &&
                             arguments().has(IPIV) && arguments().output(IPIV).rows > 0;
  const bool is_symmetric = contents == Contents::definite || contents == Contents::half_rank || is_indefinite;
  const Index longer = std::max(matrix.rows, matrix.cols);
  const double scale = 0.5 / std::sqrt(static_cast<double>(longer));
  const auto element = [&](Index i, Index j) -> Number {
    const auto key = seed + static_cast<std::uint64_t>(2 * (is_symmetric && i > j ? j * longer + i : i * longer + j));
    if (parameter.read.part == Part::schur_form) {
      // Two rows in three make a block, in a real type.
      const bool is_in_block = !is_complex_v<Value> && i / 3 == j / 3 && i % 3 < 2 && j % 3 < 2;
      if (is_in_block) return i == j ? 3 + noise(seed + static_cast<std::uint64_t>(i / 3)) : i < j ? 0.5 : -0.25;
      if (i >= j) return i == j ? 3 + noise(key) : 0;
    }
    // Each kind of pivot is taken for such a matrix.
    if (is_indefinite && (i + j == longer - 1 || (i == j && i % 3 == 0))) return (i == j ? -8 : 3) + noise(key);
    if (i == j && contents != Contents::general && !is_indefinite) return 3 + noise(key);
    return {noise(key) * scale, noise(key + 1) * (i > j ? scale : -scale)};
  };
  // Each later row and column is made of two of the first half. A tall matrix needs that only of its columns.
  const Index rank =
      contents == Contents::half_rank ? std::max<Index>(std::min(matrix.rows, matrix.cols) / 2, 1) : longer;
  const auto mixed = [&](Index line, const auto& at) {
    return line < rank ? at(line) : at(line % rank) * 0.7 + at((line + 1) % rank) * 0.3;
  };
  const Index shift = contents == Contents::scrambled && parameter.read.part == Part::all ? matrix.rows / 3 + 1 : 0;
  for (Index row = 0; row < matrix.rows; ++row) {
    const Number value = mixed(col, [&](Index j) {
      return matrix.rows > matrix.cols ? element(row, j) : mixed(row, [&](Index i) { return element(i, j); });
    });
    const Index place = shift == 0 ? row : (row + shift) % matrix.rows;
    *reinterpret_cast<Value*>(matrix.at(place, col)) = from_scalar<Value>(to_scalar(value));
  }
}

// Each row changes places with a later one. In the factors of an indefinite matrix two rows in three make a block, and
// an upper triangle counts from the end.
Index Sample::pivot_at(Index row, Index order) const {
  if (contents_ != Contents::scrambled) return row + 1;
  const bool is_upper = arguments()[UPLO] == 'U';
  const Index step = is_upper ? order - 1 - row : row, second = step / 3 * 3 + 1;
  const bool is_in_block = arguments().has(UPLO) && step <= second && second < order;
  const Index last = is_in_block ? second : step, partner = last + (7 * last + 3) % (order - last);
  return (is_in_block ? -1 : 1) * (is_upper ? order - partner : partner + 1);
}

// Pivots, the columns that are fixed, or the factors that make unitary reflectors of A's columns.
template <class Value>
void Sample::fill_vector(const Parameter& parameter) const {
  const HostBlock vector = arguments().input(parameter.name), a = arguments().input(A);
  const bool is_scrambled = contents_ == Contents::scrambled;
  for (Index i = 0; i < vector.rows; ++i) {
    if (parameter.element == Element::integer) {
      const Index value = parameter.name == IPIV           ? pivot_at(i, vector.rows)
                          : arguments().symbol().is_of_r() ? i + 1
                                                           : Index{is_scrambled && i % 7 == 4};
      std::memcpy(vector.at(i, 0), &value, static_cast<std::size_t>(vector.element_size));
      continue;
    }
    double squares = 1;
    for (Index row = i + 1; row < a.rows; ++row) squares += square(*reinterpret_cast<const Value*>(a.at(row, i)));
    const Number tau = (is_scrambled && is_complex_v<Value> ? Number(1.6, 0.8) : 2) / squares;
    *reinterpret_cast<Value*>(vector.at(i, 0)) = from_scalar<Value>(to_scalar(tau));
  }
}

}  // namespace liftblas::lapack
