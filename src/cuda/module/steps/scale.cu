#include "kernel_terms.cuh"

template <class T>
__global__ void scale(char side, const T* factors, Matrix<T> a) {
  Tile::of(a).each(a, [&](Index row, Index col) { a(row, col) = a(row, col) * factors[side == 'L' ? row : col]; });
}
