#include "kernel_terms.cuh"

template <class T>
__global__ void swap(char side, const Index* partners, Matrix<T> a) {
  const bool swaps_rows = side == 'L';
  Tile::of(a).each(a, [&](Index row, Index col) {
    const Index line = swaps_rows ? row : col, partner = partners[line];
    if (partner <= line || partner >= (swaps_rows ? a.rows : a.cols)) return;
    T& other = swaps_rows ? a(partner, col) : a(row, partner);
    const T own = a(row, col);
    a(row, col) = other;
    other = own;
  });
}
