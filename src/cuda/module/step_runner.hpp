// What all steps share: cuSOLVER's handle, the workspaces, and INFO.
#pragma once

#include "cuda/module/step_call.hpp"

namespace liftblas::cuda {

// For a step that needs the solver. It leaves the workspace's size in `call`.
Result measure(StepCall& call);
Result run(StepCall& call, liftblas_step_outcome& outcome);
void close_solver(SolverHandles& solver);

}  // namespace liftblas::cuda
