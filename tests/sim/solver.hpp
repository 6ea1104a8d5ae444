// LAPACK's steps, with cuSOLVER's quirks.
#pragma once

#include <optional>
#include <vector>

#include "device/table.hpp"
#include "tests/sim/controls.hpp"

namespace liftblas::sim {

struct Region {
  const void* address;
  std::size_t bytes;
};

// Why the step cannot be had; null if it can.
const char* objection_to(const liftblas_step& step);

std::size_t workspace_for(const liftblas_step& step);

// Whether the operands' sizes agree.

// All the memory that the step may touch.
std::vector<Region> regions_of(const liftblas_step& step);

// Whether all that cuSOLVER would read is finite, and the pivots are in range.
bool has_fit_input(const liftblas_step& step);

liftblas_step_outcome solve(const liftblas_step& step, std::optional<Corruption> corruption);

// After solve().
void spoil_spectrum(const liftblas_step& step, SpectralFault fault);

}  // namespace liftblas::sim
