// One form for the errors of CUDA's libraries.
#pragma once

#include <cublas_v2.h>
#include <cuda.h>
#include <cuda_runtime_api.h>

#include "device/table.hpp"

namespace liftblas::cuda {

struct Result {
  liftblas_device_status status = LIFTBLAS_DEVICE_OK;
  const char* reason = "";

  [[nodiscard]] bool failed() const { return status != LIFTBLAS_DEVICE_OK; }
};

inline Result unsupported(const char* reason) { return {LIFTBLAS_DEVICE_UNSUPPORTED, reason}; }

inline Result failure(bool out_of_memory, const char* reason) {
  return {out_of_memory ? LIFTBLAS_DEVICE_OUT_OF_MEMORY : LIFTBLAS_DEVICE_FAILED, reason};
}

inline Result to_result(Result result) { return result; }

inline Result to_result(cudaError_t error) {
  if (error == cudaSuccess) return {};
  if (error == cudaErrorNotReady) return {LIFTBLAS_DEVICE_PENDING};
  return failure(error == cudaErrorMemoryAllocation, cudaGetErrorString(error));
}

// The driver and the runtime number their errors alike.
inline Result to_result(CUresult error) { return to_result(static_cast<cudaError_t>(error)); }

inline Result to_result(cublasStatus_t status) {
  if (status == CUBLAS_STATUS_SUCCESS) return {};
  return failure(status == CUBLAS_STATUS_ALLOC_FAILED, cublasGetStatusString(status));
}

}  // namespace liftblas::cuda
