#include "bench/lapack_operands.hpp"

#include <cmath>
#include <numeric>

#include "system/cores.hpp"
#include "workload/workload.hpp"

namespace liftblas::bench {
namespace {

// Between -1 and 1.
double noise(std::uint64_t key) {
  for (const int shift : {32, 29, 32}) key = (key ^ key >> shift) * 0xD6E8'FEB8'6659'FD93;
  return static_cast<double>(static_cast<std::int64_t>(key)) * 0x1p-63;
}

template <class T>
T element(std::uint64_t seed, Index row, Index col, bool is_general, double scale) {
  const auto [low, high] = is_general ? std::pair(row, col) : std::pair(std::min(row, col), std::max(row, col));
  const auto key = (seed << 62) + static_cast<std::uint64_t>((low << 31) + 2 * high);
  if (!is_general && row == col) return from_scalar<T>({3 + noise(key)});
  return from_scalar<T>({noise(key) * scale, is_complex_v<T> ? noise(key + 1) * (row > col ? scale : -scale) : 0});
}

}  // namespace

LapackOperands::LapackOperands() { pool_->set_helpers(available_cores().threads - 1); }

std::byte* LapackOperands::memory_for(char letter, int ordinal, Index bytes) {
  HostBuffer& buffer = buffers_[{letter, ordinal}];
  if (buffer.data() == nullptr || static_cast<Index>(buffer.size()) < bytes) buffer = HostBuffer(bytes);
  return buffer.data();
}

void LapackOperands::set(const LapackShape& shape, Contents contents) {
  shape_ = shape;
  contents_ = contents;
  scalars_ = std::make_unique<LapackProblem>(shape, lapack::Sample::Data::none);
  arguments_ = scalars_->arguments();
  inputs_.clear();
  tau_ = nullptr;

  const std::vector<Index>& sizes = shape.sizes;
  const lapack::Signature signature = shape.symbol.signature();
  std::array<Extent, 2> extents{{{sizes[0], sizes[shape.is_square() ? 0 : 1]}, {sizes[0], sizes.back()}}};
  // With reflectors that are applied to a second matrix, the first two sizes are that one's.
  if (signature.text().find("tal") != std::string_view::npos)
    extents = {{{sizes[shape.options.starts_with('R') ? 1 : 0], sizes[2]}, {sizes[0], sizes[1]}}};
  const Index longest = std::ranges::max(sizes), shorter = std::min(extents[0].rows, extents[0].cols);
  const Index size = std::max<Index>(element_size(shape.symbol.type), 8);
  // Pages that are never touched cost nothing.
  const Index scratch = std::min<Index>(8 * shorter * shorter + 1024 * longest + 8192, INT32_MAX);
  const bool wants_all_vectors = !shape.is_square() && shape.options.find('A') != std::string::npos;

  std::map<char, int> seen;
  for (int position = 0; const char letter : signature.text()) {
    ++position;
    if (!lapack::is_one_of(letter, "avptw")) continue;
    const int ordinal = seen[letter]++;
    const Index cols = wants_all_vectors && ordinal > 0 ? longest : extents[std::min(ordinal, 1)].cols;
    const Index elements = letter == 'a' ? arguments_.integer(position + 1) * cols : scratch;
    std::byte* const memory = memory_for(letter, ordinal, std::max<Index>(elements, 1) * size);
    arguments_.addresses[position - 1] = memory;
    if (letter == 'a' && ordinal < 2)
      inputs_.push_back(arguments_.matrix(position, extents[ordinal].rows, extents[ordinal].cols));
    if (letter == 't') tau_ = memory;
    if (auto* const pivots = reinterpret_cast<std::int32_t*>(memory); letter == 'p')
      std::iota(pivots, pivots + longest, 1);
  }
  restore();
}

template <class T>
void LapackOperands::fill_column(std::size_t input, Index col) const {
  const HostBlock& matrix = inputs_[input];
  const Contents contents = input == 0 ? contents_ : Contents{};
  const double scale = 0.5 / std::sqrt(static_cast<double>(std::max(matrix.rows, matrix.cols)));
  const auto full = [&](Index i, Index j) { return element<T>(input, i, j, contents.is_general, scale); };
  // Each later row and column is made of two of the first half. A tall matrix needs that only of its columns.
  const Index rank = std::max<Index>(std::min(matrix.rows, matrix.cols) / 2, 1);
  const auto mixed = [&](Index line, const auto& at) {
    return line < rank ? at(line) : at(line % rank) * RealOf<T>(0.7) + at((line + 1) % rank) * RealOf<T>(0.3);
  };
  const auto half = [&](Index row) {
    return mixed(col, [&](Index j) {
      return matrix.rows > matrix.cols ? full(row, j) : mixed(row, [&](Index i) { return full(i, j); });
    });
  };
  T* const column = reinterpret_cast<T*>(matrix.at(0, col));
  for (Index row = 0; row < matrix.rows; ++row) column[row] = contents.has_half_rank ? half(row) : full(row, col);
  if (input != 0 || tau_ == nullptr) return;
  double squares = 1;
  for (Index row = col + 1; row < matrix.rows; ++row) squares += std::norm(column[row]);
  static_cast<T*>(tau_)[col] = from_scalar<T>({2 / squares});
}

void LapackOperands::restore() {
  for (std::size_t input = 0; input < inputs_.size(); ++input) {
    const Index cols = inputs_[input].cols;
    // A small matrix stays in this core's cache, and the helpers asleep.
    const Index pieces = std::clamp<Index>(inputs_[input].rows * cols >> 19, 1, 256);
    const auto fill = [&](std::size_t piece) {
      const auto part = static_cast<Index>(piece);
      with_type(shape_.symbol.type, [&]<class T>(T) {
        for (Index col = cols * part / pieces; col < cols * (part + 1) / pieces; ++col) fill_column<T>(input, col);
      });
    };
    pieces == 1 ? fill(0) : pool_->for_each(pieces, fill);
  }
}

double warm_median(FunctionRef<double()> seconds) {
  seconds();
  std::vector<double> samples;
  for (double total = 0; samples.size() < 5 && total < 0.5; total += samples.back()) samples.push_back(seconds());
  return median(samples);
}

}  // namespace liftblas::bench
