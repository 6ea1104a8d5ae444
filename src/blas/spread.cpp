#include "blas/spread.hpp"

#include <array>
#include <atomic>
#include <bit>
#include <utility>

#include "blas/verify/relation.hpp"

namespace liftblas {
namespace {

// cuBLAS has 79 bits, of which 54 are for the largest number of a line.
constexpr int spare_bits = 25;
// It goes by the smallest number in each short run of a line.
constexpr Index run_length = 256;
constexpr Extent tile{.rows = 256, .cols = 2048};  // lines and terms

constexpr int not_finite = 0x7FF;

template <class T>
int exponent_of(const T& number) {
  const auto of_part = [](double part) {
    return static_cast<int>(std::bit_cast<std::uint64_t>(part) >> 52 & not_finite);
  };
  return std::max(of_part(std::real(number)), of_part(std::imag(number)));
}

struct LineSpread {
  int largest = 0;
  int in_run = not_finite;
  // Of the runs' smallest. A single low run, as from a zero on the diagonal, leaves others to go by.
  int lowest = not_finite;
  int second_lowest = not_finite;

  void add(int exponent) {
    largest = std::max(largest, exponent);
    in_run = std::min(in_run, exponent);
  }
  void end_run() {
    second_lowest = std::min(second_lowest, std::max(lowest, in_run));
    lowest = std::min(lowest, std::exchange(in_run, not_finite));
  }
  [[nodiscard]] bool is_wide() const {
    return largest - (second_lowest == not_finite ? lowest : second_lowest) > spare_bits;
  }
};

struct Findings {
  std::atomic<bool> is_wide{false};
  std::atomic<bool> is_finite{true};
};

template <class T>
void look_at_tile(const HostMatrix& matrix, bool terms_go_down, Range lines, Range terms, Findings& findings) {
  std::array<LineSpread, tile.rows> spreads{};
  for (Index first = terms.begin; first < terms.end; first += run_length) {
    const Range run = terms.within({first, first + run_length});
    const Rect rect = terms_go_down ? Rect{run, lines} : Rect{lines, run};
    for (Index col = rect.cols.begin; col < rect.cols.end; ++col) {
      const Range rows = matrix.mask.rows_in({rect.rows, {col, col + 1}});
      const auto* const column = reinterpret_cast<const T*>(matrix.at(0, col));
      for (Index row = rows.begin; row < rows.end; ++row)
        spreads[(terms_go_down ? col : row) - lines.begin].add(exponent_of(column[row]));
    }
    for (LineSpread& spread : spreads) spread.end_run();
  }
  if (std::ranges::any_of(spreads, &LineSpread::is_wide)) findings.is_wide = true;
  if (std::ranges::count(spreads, not_finite, &LineSpread::largest) > 0) findings.is_finite = false;
}

void look_at(const Multiplicand& factor, bool terms_go_down, Findings& findings, ForEach for_each) {
  HostMatrix matrix = factor.matrix;
  // A diagonal is in no emulated product, and a Hermitian one may hold anything.
  matrix.mask.skips_diagonal = matrix.mask.part != Uplo::full;
  const Rect all = terms_go_down ? whole(factor.stored).transposed() : whole(factor.stored);
  const Index across = ceil_div(all.rows.size(), tile.rows);
  for_each(static_cast<std::size_t>(across * ceil_div(all.cols.size(), tile.cols)), [&](std::size_t piece) {
    const Index line = static_cast<Index>(piece) % across * tile.rows;
    const Index term = static_cast<Index>(piece) / across * tile.cols;
    const auto [lines, terms] = all.within({{line, line + tile.rows}, {term, term + tile.cols}});
    const auto look = matrix.element_size == sizeof(double) ? look_at_tile<double> : look_at_tile<std::complex<double>>;
    look(matrix, terms_go_down, lines, terms, findings);
  });
}

}  // namespace

bool defeats_emulation(const Call& call, ForEach for_each) {
  // A solve's right-hand sides stand in for its solution.
  const Term term = relation_of(call, matrix_of(call, Operand::c)).terms.front();
  const auto look = [&](const Multiplicand& factor, bool is_left, Findings& findings) {
    const bool terms_go_down = (factor.op == Op::none) != is_left;
    look_at(factor, terms_go_down, findings, for_each);
    if (factor.mirror != Op::none) look_at(factor, !terms_go_down, findings, for_each);
  };
  Findings left, right;
  look(term.left, true, left);
  if (is_rank_k(call.family)) return left.is_wide || !left.is_finite;
  look(term.right, false, right);
  return (left.is_wide && right.is_wide) || !left.is_finite || !right.is_finite;
}

}  // namespace liftblas
