#include "lapack/sample.hpp"

#include <bit>
#include <cmath>
#include <numeric>

#include "lapack/number.hpp"

namespace liftblas::lapack {

Sample::Sample(Symbol symbol, std::span<const Index> sizes, std::string_view options, Data data) : arguments_{symbol} {
  const Signature signature = symbol.signature();
  const std::string_view letters = signature.text();
  std::vector<Index> own;
  for (const char letter : letters) {
    if (letter == 'n' || letter == 'm') own.push_back(sizes[std::min(own.size(), sizes.size() - 1)]);
  }
  const bool is_square = letters.find('n') != std::string_view::npos;
  first_matrix_ = {own[0], is_square ? own[0] : own[1]};
  rows_ = std::max({first_matrix_.rows, first_matrix_.cols, Index{1}});
  // Enough for a right-hand side, and for vectors but the full U of a tall matrix.
  later_cols_ = std::max(own.size() == 3 ? own[2] : own.back(), Index{1});
  // Reflectors that are applied to a second matrix: the first two sizes are that one's.
  if (letters.find("tal") != std::string_view::npos) {
    later_cols_ = std::max<Index>(own[1], 1);
    first_matrix_ = {own[options.starts_with('R') ? 1 : 0], own[2]};
  }
  const Index shorter = std::min(first_matrix_.rows, first_matrix_.cols);
  // Padding a wide matrix to its width would take the square of that in memory.
  const Index first_rows = std::max<Index>(first_matrix_.rows, 1);
  later_rows_ = own.size() == 2 && options.find('A') == std::string_view::npos ? first_rows : rows_;
  const std::size_t first = letters.find('a');
  const Index workspace = std::min<Index>(8 * shorter * shorter + 256 * (rows_ + later_cols_) + 8192, INT32_MAX);

  std::size_t sizes_taken = 0;
  std::size_t options_taken = 0;
  for (std::size_t index = 0; index < letters.size(); ++index) {
    const char letter = letters[index];
    std::int64_t& scalar = scalars_[index];
    arguments_.addresses[index] = &scalar;
    if (is_option(letter))
      scalar = static_cast<unsigned char>(options_taken < options.size() ? options[options_taken++] : letter);
    if (letter == 'n' || letter == 'm') scalar = own[sizes_taken++];
    if (letter == 'l') scalar = index == first + 1 ? first_rows : later_rows_;
    if (letter == 'q' || letter == 'i') scalar = letter == 'q' ? workspace : 1;
    if (letter == 'b') scalar = std::clamp<Index>(shorter, 1, 32);
    // As RCOND or as a bound it leaves all of a well-conditioned problem, and as a norm any positive number will do.
    if (letter == 'r')
      scalar = is_single(symbol.type) ? std::bit_cast<std::int32_t>(0x1p-20F) : std::bit_cast<std::int64_t>(0x1p-20);
    if (data == Data::none || !is_one_of(letter, "avptw")) continue;
    // Pages that are never touched cost nothing.
    const Index area = index == first ? first_rows * std::max<Index>(first_matrix_.cols, 1) : later_rows_ * later_cols_;
    const Index elements = letter == 'a' ? area : letter == 'p' || letter == 't' ? rows_ : workspace;
    arguments_.addresses[index] =
        buffers_.emplace_back(elements * std::max<Index>(element_size(symbol.type), 8)).data();
  }
  if (data == Data::filled) fill();
}

void Sample::fill() {
  const Signature signature = arguments_.symbol.signature();
  const int first = static_cast<int>(signature.text().find('a')) + 1;
  const HostBlock matrix = arguments_.matrix(first, first_matrix_.rows, first_matrix_.cols);
  for (int position = 1; const char letter : signature.text()) {
    if (letter == 'a')
      fill_matrix(position == first ? matrix : arguments_.matrix(position, later_rows_, later_cols_), position);
    if (letter == 't') fill_tau(matrix, arguments_.vector(position, std::min(matrix.rows, matrix.cols)));
    if (auto* const pivots = static_cast<std::int32_t*>(arguments_.address(position)); letter == 'p')
      std::iota(pivots, pivots + rows_, 1);
    ++position;
  }
}

// Noise of norm about 1, and a diagonal from 2 to 4.
void Sample::fill_matrix(const HostBlock& matrix, std::uint64_t seed) const {
  const double scale = 0.5 / std::sqrt(static_cast<double>(rows_));
  with_type(arguments_.symbol.type, [&]<class T>(T) {
    for (Index col = 0; col < matrix.cols; ++col) {
      T* const column = reinterpret_cast<T*>(matrix.at(0, col));
      for (Index row = 0; row < matrix.rows; ++row) {
        const auto key =
            (seed << 58) + static_cast<std::uint64_t>(2 * (std::min(row, col) * rows_ + std::max(row, col)));
        const double imaginary = is_complex_v<T> ? noise(key + 1) * (row > col ? scale : -scale) : 0;
        column[row] = from_scalar<T>(row == col ? Scalar{3 + noise(key)} : Scalar{noise(key) * scale, imaginary});
      }
    }
  });
}

void Sample::fill_tau(const HostBlock& reflectors, const HostBlock& tau) const {
  with_type(arguments_.symbol.type, [&]<class T>(T) {
    for (Index col = 0; col < tau.rows; ++col) {
      double squares = 1;
      for (Index row = col + 1; row < reflectors.rows; ++row) {
        const Scalar element = to_scalar(*reinterpret_cast<const T*>(reflectors.at(row, col)));
        squares += element.re * element.re + element.im * element.im;
      }
      *reinterpret_cast<T*>(tau.at(col, 0)) = from_scalar<T>({2 / squares});
    }
  });
}

}  // namespace liftblas::lapack
