#include "kernel_terms.cuh"

template <class T>
__global__ void copy(char op, Matrix<T> a, Matrix<T> b, double factor) {
  const Tile tile = Tile::of(b);
  const auto times = static_cast<RealOf<T>>(factor);
  if (op == 'N') return tile.each(b, [&](Index row, Index col) { b(row, col) = a(row, col) * times; });
  __shared__ SharedTile<T> source;
  source.load(a, tile.transposed());
  __syncthreads();
  tile.each(b, [&](Index row, Index col) { b(row, col) = flipped(op, source(col, row)) * times; });
}
