// cuBLAS's trmm is much faster if its result does not overwrite its factor, so the factor is copied aside.
#pragma once

#include <cstdint>

#include "cuda/module/result.hpp"

namespace liftblas::cuda {

// A device's. Its functions need that device's context.
class TrmmBuffer {
 public:
  // Whether `multiply` can take the operation, and would gain. The first to do so allocates.
  bool suits(const liftblas_operation& operation);
  // In parts, each of which has its factor in `b` and its result in `c`.
  Result multiply(cublasHandle_t handle, cudaStream_t queue, const liftblas_operation& operation,
                  cublasStatus_t (*run)(cublasHandle_t, const liftblas_operation&)) const;
  void release() const { cudaFree(memory_); }

 private:
  void* memory_ = nullptr;
};

}  // namespace liftblas::cuda
