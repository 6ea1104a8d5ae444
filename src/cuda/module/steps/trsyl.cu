#include "kernel_terms.cuh"

// Whether row i is the second of a block.
template <class T>
__device__ bool ends_block(const Matrix<T>& form, Index i) {
  return is_real<T> && 0 < i && i < form.rows && rough_magnitude(form(i, i - 1)) > 0;
}

// The first thread of the warp gets the sum.
template <class T>
__device__ T across_warp(T own) {
  if constexpr (is_real<T>) {
    for (int half = tile_order / 2; half > 0; half /= 2) own += __shfl_down_sync(~0U, own, half);
    return own;
  } else {
    return {across_warp(own.re), across_warp(own.im)};
  }
}

// By elimination with row pivots. The last column is the right side, and becomes the solution.
template <class T>
__device__ void solve_small_system(int order, T (&system)[4][5]) {
  for (int step = 0; step < order; ++step) {
    int pivot = step;
    for (int i = step + 1; i < order; ++i)
      pivot = rough_magnitude(system[i][step]) > rough_magnitude(system[pivot][step]) ? i : pivot;
    for (int j = step; j < 5; ++j) {
      const T own = system[step][j];
      system[step][j] = system[pivot][j];
      system[pivot][j] = own;
    }
    for (int i = step + 1; i < order; ++i) {
      const T factor = quotient(system[i][step], system[step][step]);
      for (int j = step + 1; j < 5; ++j) system[i][j] = system[i][j] - factor * system[step][j];
    }
  }
  for (int i = order - 1; i >= 0; --i) {
    for (int j = i + 1; j < order; ++j) system[i][4] = system[i][4] - system[i][j] * system[j][4];
    system[i][4] = quotient(system[i][4], system[i][i]);
  }
}

// The blocks of X that start on one antidiagonal need only those of earlier ones. Each has a warp.
template <class T>
__global__ void trsyl(Index wave, Matrix<T> a, Matrix<T> b, Matrix<T> c) {
  const Index row = (wave < c.cols ? 0 : wave - c.cols + 1) + Index{blockIdx.x} * block_width + threadIdx.y,
              col = wave - row;
  if (row >= c.rows || col < 0 || ends_block(a, row) || ends_block(b, col)) return;
  const int down = ends_block(a, row + 1) ? 1 : 0, right = ends_block(b, col + 1) ? 1 : 0;

  T sums[2][2] = {};
  const auto add = [&](T upper, T lower, T first, T second) {
    sums[0][0] = sums[0][0] + upper * first;
    if (down == 1) sums[1][0] = sums[1][0] + lower * first;
    if (right == 1) sums[0][1] = sums[0][1] + upper * second;
    if (down + right == 2) sums[1][1] = sums[1][1] + lower * second;
  };
#pragma unroll 4
  for (Index k = threadIdx.x; k < row; k += tile_order)
    add(conjugate(a(k, row)), a(k, row + down), c(k, col), c(k, col + right));
#pragma unroll 4
  for (Index k = threadIdx.x; k < col; k += tile_order) add(c(row, k), c(row + down, k), b(k, col), b(k, col + right));
  for (int i = 0; i < 4; ++i) sums[i % 2][i / 2] = across_warp(sums[i % 2][i / 2]);
  if (threadIdx.x != 0) return;

  const int height = 1 + down, order = height * (1 + right);
  T system[4][5] = {};
  for (int equation = 0; equation < order; ++equation) {
    const int i = equation % height, j = equation / height;
    for (int k = 0; k <= down; ++k) system[equation][k + j * height] = conjugate(a(row + k, row + i));
    for (int k = 0; k <= right; ++k)
      system[equation][i + k * height] = system[equation][i + k * height] + b(col + k, col + j);
    system[equation][4] = c(row + i, col + j) - sums[i][j];
  }
  solve_small_system(order, system);
  for (int unknown = 0; unknown < order; ++unknown)
    c(row + unknown % height, col + unknown / height) = system[unknown][4];
}
