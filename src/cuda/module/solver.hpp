// The steps that cuSOLVER runs. Every function needs the device's context to be current.
#pragma once

#include <cusolverDn.h>

#include "cuda/module/result.hpp"

namespace liftblas::cuda {

struct Solver {
  cusolverDnHandle_t handle = nullptr;
  cusolverDnParams_t parameters = nullptr;
  int* info = nullptr;
  int* pinned_info = nullptr;
};

Result prepare_solver_step(Solver& solver, cudaStream_t queue, const liftblas_step& step, std::size_t& workspace_bytes);
Result run_solver_step(Solver& solver, cudaStream_t queue, const liftblas_step& step, liftblas_step_outcome& outcome);
void close_solver(Solver& solver);

}  // namespace liftblas::cuda
