// The steps that need no cuSOLVER: clearing, copying and scaling.
#pragma once

#include <cstdint>

#include "cuda/module/result.hpp"

namespace liftblas::cuda {

// `size` is that of an element.
cudaError_t copy_matrix(const liftblas_matrix& from, const liftblas_matrix& to, std::int64_t size, cudaStream_t queue);

Result prepare_plain_step(const liftblas_step& step);
Result run_plain_step(cublasHandle_t handle, cudaStream_t queue, const liftblas_step& step);

}  // namespace liftblas::cuda
