#include "kernel_terms.cuh"

template <class T>
__global__ void lagtm(char side, const T* bands, Matrix<T> a, Matrix<T> b, double beta) {
  const bool is_left = side == 'L';
  const Index order = is_left ? a.rows : a.cols, next = is_left ? 1 : a.ld;
  const T *const of_earlier = bands + (is_left ? 0 : 2 * order), *const of_later = bands + (is_left ? 2 * order : 0);
  Tile::of(b).each(b, [&](Index row, Index col) {
    const Index line = is_left ? row : col;
    const T* const own = &a(row, col);
    T sum = bands[order + line] * *own;
    if (line > 0) sum = sum + of_earlier[line - 1] * own[-next];
    if (line + 1 < order) sum = sum + of_later[line] * own[next];
    b(row, col) = beta == 0 ? sum : sum + b(row, col) * static_cast<RealOf<T>>(beta);
  });
}
