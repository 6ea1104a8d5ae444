#pragma once

#include <span>

#include "blas/cpu_blas.hpp"
#include "planner/plan.hpp"

namespace liftblas {

// Computes on the CPU whatever `plan` has not committed, given the progress of each share. Allocates nothing.
void finish_on_cpu(const CpuBlas& blas, const Call& call, const Plan& plan, std::span<const Progress> progress);

}  // namespace liftblas
