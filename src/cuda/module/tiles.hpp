// Work on a matrix in pieces that CUDA's 32 bits can address.
#pragma once

#include <algorithm>
#include <climits>

#include "cuda/module/result.hpp"
#include "device/steps.hpp"

namespace liftblas::cuda {

// cuBLAS's kernels may index with 32 bits, and a grid has at most 65535 blocks in its second dimension.
inline Index lines_per_tile(Index ld) { return std::min<Index>(INT_MAX / ld, Index{1} << 18); }

template <class T>
T* element_at(const steps::Matrix& matrix, Index row, Index col) {
  return static_cast<T*>(matrix.data) + row + col * matrix.ld;
}

// Calls work(row, col, rows, cols) for each tile of `a`.
template <class Work>
cublasStatus_t by_tiles(const steps::Matrix& a, Index height, const Work& work) {
  const Index width = lines_per_tile(a.ld);
  for (Index col = 0; col < a.cols; col += width) {
    for (Index row = 0; row < a.rows; row += height) {
      const cublasStatus_t status = work(row, col, static_cast<int>(std::min(height, a.rows - row)),
                                         static_cast<int>(std::min(width, a.cols - col)));
      if (status != CUBLAS_STATUS_SUCCESS) return status;
    }
  }
  return CUBLAS_STATUS_SUCCESS;
}

// `size` is that of an element.
inline cudaError_t copy_matrix(const steps::Matrix& from, const steps::Matrix& to, Index size, cudaStream_t queue) {
  constexpr cudaMemcpyKind kind = cudaMemcpyDeviceToDevice;
  const Index run_bytes = from.rows * size;
  if (from.cols == 1 || (from.ld == from.rows && to.ld == from.rows))
    return cudaMemcpyAsync(to.data, from.data, run_bytes * from.cols, kind, queue);
  if (std::max(from.ld, to.ld) * size <= INT_MAX)
    return cudaMemcpy2DAsync(to.data, to.ld * size, from.data, from.ld * size, run_bytes, from.cols, kind, queue);
  cudaError_t error = cudaSuccess;
  for (Index col = 0; col < from.cols && error == cudaSuccess; ++col) {
    error = cudaMemcpyAsync(static_cast<char*>(to.data) + col * to.ld * size,
                            static_cast<char*>(from.data) + col * from.ld * size, run_bytes, kind, queue);
  }
  return error;
}

}  // namespace liftblas::cuda
