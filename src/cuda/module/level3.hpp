#pragma once

#include <cublas_v2.h>

#include <cstdint>

#include "cuda/module/trmm_buffer.hpp"
#include "device/table.hpp"

namespace liftblas::cuda {

// The bits of liftblas_card::math_modes.
std::uint32_t math_modes(int compute_capability);

cublasStatus_t choose_emulation_strategy(cublasHandle_t handle, int fp64_ratio);

Result run_level3(cublasHandle_t handle, cudaStream_t queue, TrmmBuffer& buffer, const liftblas_operation& operation);

}  // namespace liftblas::cuda
