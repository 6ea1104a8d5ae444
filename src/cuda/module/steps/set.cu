#include "kernel_terms.cuh"

template <class T>
__global__ void set(char part, double beside, double diagonal, Matrix<T> a) {
  Tile::of(a).each(a, [&](Index row, Index col) {
    if (part != (row < col ? 'L' : 'U') || row == col)
      a(row, col) = static_cast<RealOf<T>>(row == col ? diagonal : beside);
  });
}
