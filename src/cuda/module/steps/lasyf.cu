#include "kernel_terms.cuh"

// No row moves: `positions` says where each would be, and `rows` which is at each place. Those that are done are zero
// in `l` and `w`.
template <class T>
struct IndefinitePanel {
  using Real = RealOf<T>;
  static constexpr Real alpha = Real(0.6403882032022076);

  struct Largest {
    Real size;
    Index row;
  };

  char op;
  Matrix<T> a, panel, l, w;
  Index *pivots, *positions, *rows;
  Index col;

  // What lies in memory is never trusted as an address.
  __device__ Index within(Index index) const { return index < 0 ? 0 : index < a.rows ? index : a.rows - 1; }

  __device__ T updated(Index row, Index of) const {
    if (positions[row] < col) return T(0);
    T element = a(row, of);
#pragma unroll 16
    for (Index k = 0; k < col; ++k) element = element - l(row, k) * flipped(op, w(of, k));
    return row == of ? on_diagonal(op, element) : element;
  }

  // In a column of `w`, but for its diagonal element. For the whole block of threads.
  __device__ Largest largest_in(Index column, Index diagonal) const {
    const auto larger = [](Largest x, Largest y) {
      return y.size > x.size || (y.size == x.size && y.row < x.row) ? y : x;
    };
    Largest own{0, 0};
#pragma unroll 8
    for (Index row = thread_number(); row < a.rows; row += block_threads)
      own = larger(own, {row == diagonal ? 0 : rough_magnitude(w(row, column)), row});
    return across_block(own, larger);
  }

  __device__ void swap_into(Index position, Index row) const {
    if (thread_number() == 0) {
      const Index from = within(positions[row]), other = within(rows[position]);
      positions[rows[from] = other] = from;
      positions[rows[position] = row] = position;
      pivots[col] = from + 1;
      if (position > col) pivots[col] = pivots[position] = -pivots[col];
    }
    __syncthreads();
  }

  __device__ void take_one(Index pivot, Index column) const {
    const T d = w(pivot, column), reciprocal = quotient(T(1), d);
    swap_into(col, pivot);
#pragma unroll 4
    for (Index row = thread_number(); row < a.rows; row += block_threads) {
      const Index position = within(positions[row]);
      const T element = w(row, column), multiplier = position > col ? element * reciprocal : T(0);
      if (column != col) w(row, col) = element;
      l(row, col) = multiplier;
      if (position >= col) panel(position, col) = position == col ? d : multiplier;
    }
  }

  __device__ void take_two(Index first, Index second) const {
    const T d11 = w(first, col), d21 = w(second, col), d22 = w(second, col + 1), d12 = flipped(op, d21);
    const T p = quotient(d11, d12), q = quotient(d22, d21), t = quotient(T(1), p * q - T(1));
    const T of_first = quotient(t, d12), of_second = quotient(t, d21);
    swap_into(col + 1, second);
#pragma unroll 4
    for (Index row = thread_number(); row < a.rows; row += block_threads) {
      const Index position = within(positions[row]);
      const T x = w(row, col), y = w(row, col + 1);
      const T l1 = position > col + 1 ? (q * x - y) * of_first : T(0),
              l2 = position > col + 1 ? (p * y - x) * of_second : T(0);
      l(row, col) = l1;
      l(row, col + 1) = l2;
      if (position >= col) panel(position, col) = position == col ? d11 : position == col + 1 ? d21 : l1;
      if (position > col) panel(position, col + 1) = position == col + 1 ? d22 : l2;
    }
  }
};

// After the start, each pivot takes three launches: its column, the column of that one's largest row, and the pivot.
template <class T>
__global__ void lasyf(char phase, char op, Matrix<T> a, Matrix<T> panel, T* l, T* w, Index* state) {
  const Index n = a.rows, row = Index{blockIdx.x} * block_threads + thread_number(), col = phase == 'S' ? 0 : *state;
  Index* const positions = state + 1 + panel.cols;
  const IndefinitePanel<T> own{
      op, a, panel, {l, n, panel.cols, n}, {w, n, panel.cols, n}, state + 1, positions, positions + n, col};
  if (phase == 'S') {
    if (row < n) own.positions[row] = own.rows[row] = row;
    if (row == 0) *state = 0;
    return;
  }
  if (col < 0 || col >= n || col + 2 > panel.cols) return;
  const Index first = own.within(own.rows[col]);
  if (phase == 'C') {
    if (row < n) own.w(row, col) = own.updated(row, first);
    return;
  }
  const auto in_column = own.largest_in(col, first);
  const RealOf<T> diagonal = rough_magnitude(own.w(first, col)), enough = own.alpha * in_column.size;
  const bool needs_row = diagonal < enough && col + 1 < n;
  if (phase == 'R') {
    if (row < n) own.w(row, col + 1) = needs_row ? own.updated(row, in_column.row) : T(0);
    return;
  }
  const RealOf<T> in_row = needs_row ? own.largest_in(col + 1, in_column.row).size : 0;
  const bool keeps_first = !needs_row || diagonal >= enough * (in_column.size / in_row);
  const bool is_block = !keeps_first && rough_magnitude(own.w(in_column.row, col + 1)) < own.alpha * in_row;
  is_block ? own.take_two(first, in_column.row)
           : own.take_one(keeps_first ? first : in_column.row, keeps_first ? col : col + 1);
  if (thread_number() == 0) *state = col + (is_block ? 2 : 1);
}
