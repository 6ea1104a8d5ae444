#include "kernel_terms.cuh"

// A thread for each column, and only one warp in each block, so that they spread over the card.
template <class T>
__global__ void syconv(Matrix<T> a, const Index* pivots) {
  const Index col = Index{blockIdx.x} * tile_order + threadIdx.x;
  for (Index step = col + 1; threadIdx.y == 0 && step < a.rows; ++step) {
    const Index pivot = pivots[step], row = pivot < 0 ? step + 1 : step, partner = pivot < 0 ? -(pivot + 1) : pivot - 1;
    if (partner < 0 || partner >= a.rows || row >= a.rows || partner == row) continue;
    const T own = a(row, col);
    a(row, col) = a(partner, col);
    a(partner, col) = own;
  }
}
