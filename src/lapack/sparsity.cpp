#include "lapack/sparsity.hpp"

#include <numeric>

namespace liftblas::lapack {
namespace {

// A few milliseconds' reading.
constexpr Index elements_a_look = 1 << 20;

template <class T>
bool is_zero_at(const HostBlock& matrix, Index row, Index col) {
  return *reinterpret_cast<const T*>(matrix.at(row, col)) == T{};
}

template <class T>
bool is_zero_outside_band(const HostBlock& matrix, Range cols) {
  for (Index col = cols.begin; col < cols.end; ++col) {
    const Range rows = matrix.mask.rows_in({{0, matrix.rows}, {col, col + 1}});
    for (Index row = rows.begin; row < rows.end; ++row) {
      if (!is_zero_at<T>(matrix, row, col) && std::abs(row - col) > 1) return false;
    }
  }
  return true;
}

// Those of `others` to which a path leads from `start`, in the graph of the matrix or of its transpose.
template <class T>
std::vector<Index> reachable(Run& run, const HostBlock& matrix, Op op, Index start, std::vector<Index> others) {
  std::vector<Index> found{start};
  found.reserve(others.size() + 1);
  for (std::size_t next = 0; next < found.size() && !others.empty();) {
    run.for_each(1, [&](std::size_t /*piece*/) {
      for (Index read = 0; next < found.size() && read < elements_a_look; read += std::ssize(others)) {
        const Index from = found[next++];
        std::erase_if(others, [&](Index to) {
          if (op == Op::none ? is_zero_at<T>(matrix, to, from) : is_zero_at<T>(matrix, from, to)) return false;
          found.push_back(to);
          return true;
        });
      }
    });
  }
  found.erase(found.begin());
  return found;
}

}  // namespace

bool is_tridiagonal(Solver& solver, const HostBlock& matrix) {
  std::atomic<bool> is_banded = true;
  const Index width = ceil_div(elements_a_look, matrix.rows);
  const auto look_at = [&](std::size_t piece) {
    const Range cols = Range{0, width * static_cast<Index>(piece + 1)}.from(width * static_cast<Index>(piece));
    if (is_banded && !with_type(solver.type(),
                                [&]<class T>(T) { return is_zero_outside_band<T>(matrix, cols.before(matrix.cols)); }))
      is_banded = false;
  };
  solver.run().for_each(1, look_at);
  const auto pieces = static_cast<std::size_t>(ceil_div(matrix.cols, width));
  if (is_banded) solver.run().for_each(pieces - 1, [&](std::size_t piece) { look_at(piece + 1); });
  return is_banded;
}

bool has_two_diagonals(Solver& solver, const HostBlock& matrix) {
  if (!is_tridiagonal(solver, matrix)) return false;
  std::array<bool, 3> is_used{};
  solver.run().for_each(1, [&](std::size_t /*piece*/) {
    with_type(solver.type(), [&]<class T>(T) {
      for (Index col = 0; col < matrix.cols; ++col) {
        for (Index row = std::max<Index>(col - 1, 0); row < std::min(col + 2, matrix.rows); ++row)
          is_used[row - col + 1] |= !is_zero_at<T>(matrix, row, col);
      }
    });
  });
  return std::ranges::count(is_used, true) < 3;
}

bool falls_into_blocks(Solver& solver, const HostBlock& matrix) {
  const Index n = matrix.rows;
  const auto is_in_large_block = [&](Index start) {
    std::vector<Index> others(static_cast<std::size_t>(n));
    std::iota(others.begin(), others.end(), 0);
    std::erase(others, start);
    for (const Op op : {Op::none, Op::transpose}) {
      others =
          with_type(solver.type(), [&]<class T>(T) { return reachable<T>(solver.run(), matrix, op, start, others); });
      if (2 * (std::ssize(others) + 1) < n) return false;
    }
    return true;
  };
  return std::ranges::none_of(std::array{n / 2, n / 4, 3 * n / 4}, is_in_large_block);
}

}  // namespace liftblas::lapack
