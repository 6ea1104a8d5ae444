// What all simulated steps share: their workspace, a check of their input, and ways to go wrong.
#pragma once

#include <optional>

#include "device/any_step.hpp"
#include "tests/sim/controls.hpp"

namespace liftblas::sim {

std::size_t workspace_for(const AnyStep& step);

// Whether all that cuSOLVER would read is finite.
bool has_fit_input(const AnyStep& step);

liftblas_step_outcome solve(const AnyStep& step, std::optional<Corruption> corruption);

// After solve(), of a step that iterates.
void spoil_spectrum(const AnyStep& step, SpectralFault fault);

}  // namespace liftblas::sim
