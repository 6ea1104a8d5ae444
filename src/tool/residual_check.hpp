// Drives the engine itself, where the library would hide a wrong result behind the CPU.
#pragma once

#include "engine/run.hpp"
#include "lapack/sample.hpp"

namespace liftblas::tool {

enum class Verdict { right, wrong, not_run };

// Runs the call on the engine's first card, within `memory_bytes`, and judges it as LIFTBLAS_VERIFY would.
Verdict check_residual(Engine& engine, const lapack::Sample& sample, Index memory_bytes, const RunOptions& options);

}  // namespace liftblas::tool
