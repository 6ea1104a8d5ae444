#include "cuda/module/plain_steps.hpp"

#include <algorithm>
#include <climits>
#include <type_traits>

#include "cuda/module/letters.hpp"

namespace liftblas::cuda {
namespace {

using Index = std::int64_t;

// cuBLAS's kernels may index with 32 bits, and a grid has at most 65535 blocks in its second dimension.
Index lines_per_tile(Index ld) { return std::min<Index>(INT_MAX / ld, Index{1} << 18); }

cudaError_t fill(char* to, Index pitch, int byte, Index run_bytes, Index runs, cudaStream_t queue) {
  if (runs == 1 || pitch == run_bytes) return cudaMemsetAsync(to, byte, run_bytes * runs, queue);
  if (pitch <= INT_MAX) return cudaMemset2DAsync(to, pitch, byte, run_bytes, runs, queue);
  cudaError_t error = cudaSuccess;
  for (Index run = 0; run < runs && error == cudaSuccess; ++run)
    error = cudaMemsetAsync(to + run * pitch, byte, run_bytes, queue);
  return error;
}

cudaError_t clear(const liftblas_matrix& a, Index size, cudaStream_t queue) {
  return fill(static_cast<char*>(a.data), a.ld * size, 0, a.rows * size, a.cols, queue);
}

// The number 1 differs from 0 in its two highest bytes alone, so no source is needed.
cudaError_t make_identity(const liftblas_matrix& a, char type, cudaStream_t queue) {
  const bool is_single = type == 's' || type == 'c';
  char* const highest = static_cast<char*>(a.data) + (is_single ? 3 : 7);
  const Index pitch = (a.ld + 1) * size_of(type), order = std::min(a.rows, a.cols);
  cudaError_t error = clear(a, size_of(type), queue);
  if (error == cudaSuccess) error = fill(highest, pitch, 0x3F, 1, order, queue);
  return error == cudaSuccess ? fill(highest - 1, pitch, is_single ? 0x80 : 0xF0, 1, order, queue) : error;
}

// Calls work(row, col, rows, cols) for each tile of `a`.
template <class Work>
cublasStatus_t by_tiles(const liftblas_matrix& a, Index height, const Work& work) {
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

template <class T, auto geam, auto dgmm>
cublasStatus_t transpose_or_scale(cublasHandle_t handle, const liftblas_step& step) {
  const auto at = [](const liftblas_matrix& matrix, Index row, Index col) {
    return static_cast<T*>(matrix.data) + row + col * matrix.ld;
  };
  const int lda = static_cast<int>(step.a.ld), ldb = static_cast<int>(step.b.ld);
  if (step.kind == LIFTBLAS_STEP_SCALE) {
    return by_tiles(step.a, lines_per_tile(1), [&](Index row, Index col, int rows, int cols) {
      const T* const factors = static_cast<const T*>(step.vector) + (step.side == 'L' ? row : col);
      T* const tile = at(step.a, row, col);
      return dgmm(handle, to_side(step.side), rows, cols, tile, lda, factors, 1, tile, lda);
    });
  }
  // With a beta of 0, geam does not read its second matrix.
  T one{};
  const T zero{};
  if constexpr (std::is_floating_point_v<T>) {
    one = 1;
  } else {
    one.x = 1;
  }
  const cublasOperation_t op = is_real(step.type) ? CUBLAS_OP_T : to_op(step.trans);
  return by_tiles(step.a, lines_per_tile(ldb), [&](Index row, Index col, int rows, int cols) {
    T* const to = at(step.b, col, row);
    return geam(handle, op, CUBLAS_OP_N, cols, rows, &one, at(step.a, row, col), lda, &zero, to, ldb, to, ldb);
  });
}

}  // namespace

cudaError_t copy_matrix(const liftblas_matrix& from, const liftblas_matrix& to, Index size, cudaStream_t queue) {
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

Result prepare_plain_step(const liftblas_step& step) {
  const bool uses_cublas = step.kind == LIFTBLAS_STEP_SCALE || (step.kind == LIFTBLAS_STEP_COPY && step.trans != 'N');
  return uses_cublas && std::max(step.a.ld, step.b.ld) > INT_MAX ? unsupported("a column is too long for cuBLAS")
                                                                 : Result{};
}

Result run_plain_step(cublasHandle_t handle, cudaStream_t queue, const liftblas_step& step) {
  if (step.kind == LIFTBLAS_STEP_CLEAR) return to_result(clear(step.a, size_of(step.type), queue));
  if (step.kind == LIFTBLAS_STEP_IDENTITY) return to_result(make_identity(step.a, step.type, queue));
  if (step.kind == LIFTBLAS_STEP_COPY && step.trans == 'N')
    return to_result(copy_matrix(step.a, step.b, size_of(step.type), queue));
  switch (step.type) {
    case 's': return to_result(transpose_or_scale<float, cublasSgeam, cublasSdgmm>(handle, step));
    case 'd': return to_result(transpose_or_scale<double, cublasDgeam, cublasDdgmm>(handle, step));
    case 'c': return to_result(transpose_or_scale<cuComplex, cublasCgeam, cublasCdgmm>(handle, step));
    default: return to_result(transpose_or_scale<cuDoubleComplex, cublasZgeam, cublasZdgmm>(handle, step));
  }
}

}  // namespace liftblas::cuda
