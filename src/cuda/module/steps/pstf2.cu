#include "kernel_terms.cuh"

template <class Real>
struct Candidate {
  Real value;
  Index position, row;  // a negative row is none
};

// One column of the panel, with a thread for each row. Every block finds the pivot for itself, in what the launch
// before has left in one half of `remaining` and `positions`, and writes to the other half.
template <class T>
__global__ void pstf2(Index col, Matrix<T> a, Matrix<T> l, RealOf<T>* pivots, RealOf<T>* remaining, Index* positions) {
  using Real = RealOf<T>;
  const Index earlier = (l.cols - col) % 2 * a.rows, later = a.rows - earlier;
  const auto before = [&](Index row) -> Candidate<Real> {
    if (col == 0) return {real(a(row, row)), row, row};
    return {remaining[earlier + row], positions[earlier + row], row};
  };
  const auto better = [](Candidate<Real> x, Candidate<Real> y) {
    return x.row < 0 || (y.row >= 0 && (y.value > x.value || (y.value == x.value && y.position < x.position))) ? y : x;
  };
  Candidate<Real> pivot{0, 0, -1};
#pragma unroll 8
  for (Index row = thread_number(); row < a.rows; row += block_threads) {
    if (const Candidate<Real> each = before(row); each.position >= col) pivot = better(pivot, each);
  }
  pivot = across_block(pivot, better);

  const Index row = Index{blockIdx.x} * block_threads + thread_number();
  if (row >= a.rows) return;
  const Candidate<Real> own = before(row);
  T element{0};
  if (own.position >= col && pivot.value > 0) {
    element = a(row, pivot.row);
#pragma unroll 16
    for (Index k = 0; k < col; ++k) element = element - l(row, k) * conjugate(l(pivot.row, k));
    element = row == pivot.row ? T(sqrt(pivot.value)) : element / sqrt(pivot.value);
  }
  l(row, col) = element;
  remaining[later + row] = own.value - square(element);
  positions[later + row] = row == pivot.row ? col : own.position == col ? pivot.position : own.position;
  if (row == pivot.row) pivots[col] = pivot.value;
}
