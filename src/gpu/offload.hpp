#pragma once

#include "blas/cpu_blas.hpp"
#include "gpu/gpu.hpp"

namespace liftblas {

// Routes a call, and runs it if it is for the GPU. `decision` says what became of it. Returns false only if the call
// is still untouched, for the caller to run on the CPU; once the GPU has begun, the result is completed here.
bool offload(Gpu& gpu, const Call& call, const CpuBlas& blas, const Host& host, Situation situation,
             Decision& decision);

}  // namespace liftblas
