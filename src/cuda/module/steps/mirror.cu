#include "kernel_terms.cuh"

// The blocks of the lower tiles each take their opposite too.
template <class T>
__global__ void mirror(char source, char op, Matrix<T> a) {
  const Tile tile = Tile::of(a);
  if (tile.first_row < tile.first_col) return;
  __shared__ SharedTile<T> lower, upper;
  lower.load(a, tile);
  upper.load(a, tile.transposed());
  __syncthreads();
  const auto below_diagonal = [&](Index row, Index col) {
    const T own = lower(row, col), opposite = flipped(op, upper(col, row));
    return source == 'L' ? own : source == 'U' ? opposite : (own + opposite) * RealOf<T>{0.5};
  };
  tile.each(a, [&](Index row, Index col) {
    if (row >= col) a(row, col) = row == col ? on_diagonal(op, lower(row, col)) : below_diagonal(row, col);
  });
  tile.transposed().each(a, [&](Index row, Index col) {
    if (row < col) a(row, col) = flipped(op, below_diagonal(col, row));
  });
}
