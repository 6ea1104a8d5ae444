#include "cuda/module/trmm_buffer.hpp"

#include "cuda/module/letters.hpp"

namespace liftblas::cuda {
namespace {

using Index = std::int64_t;

constexpr Index buffer_bytes = Index{32} << 20;
// Smaller triangles are as fast in place, and fewer vectors at a time leave the card idle.
constexpr Index least_order = 129;
constexpr Index least_vectors = 512;

Index order_of(const liftblas_operation& operation) { return operation.side == 'L' ? operation.m : operation.n; }

Index vectors_that_fit(const liftblas_operation& operation) {
  return buffer_bytes / (order_of(operation) * size_of(operation.type));
}

}  // namespace

bool TrmmBuffer::suits(const liftblas_operation& operation) {
  if (operation.kernel != LIFTBLAS_KERNEL_TRMM || order_of(operation) < least_order ||
      vectors_that_fit(operation) < least_vectors || operation.ldc * size_of(operation.type) > INT32_MAX)
    return false;
  if (memory_ == nullptr && cudaMalloc(&memory_, buffer_bytes) != cudaSuccess) {
    memory_ = nullptr;
    cudaGetLastError();  // or cuBLAS would report it as its own
  }
  return memory_ != nullptr;
}

Result TrmmBuffer::multiply(cublasHandle_t handle, cudaStream_t queue, const liftblas_operation& operation,
                            cublasStatus_t (*run)(cublasHandle_t, const liftblas_operation&)) const {
  const bool is_left = operation.side == 'L';
  const Index size = size_of(operation.type), vectors = is_left ? operation.n : operation.m;
  const Index parts = (vectors - 1) / vectors_that_fit(operation) + 1;
  Result result;
  for (Index index = 0; index < parts && !result.failed(); ++index) {
    // Even parts, since a last one of a single row would meet the fault of cublasZtrmm.
    const Index first = vectors * index / parts;
    liftblas_operation part = operation;
    (is_left ? part.n : part.m) = vectors * (index + 1) / parts - first;
    part.c = static_cast<char*>(operation.c) + first * (is_left ? operation.ldc : 1) * size;
    part.b = memory_;
    part.ldb = part.m;
    result = to_result(cudaMemcpy2DAsync(memory_, part.m * size, part.c, part.ldc * size, part.m * size, part.n,
                                         cudaMemcpyDeviceToDevice, queue));
    if (!result.failed()) result = to_result(run(handle, part));
  }
  return result;
}

}  // namespace liftblas::cuda
