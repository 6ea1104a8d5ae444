#pragma once

#include <optional>

#include "planner/plan.hpp"
#include "planner/schedule.hpp"

namespace liftblas {

// Gives a schedule's blocks their places in `memory_bytes` of device memory, and derives the transfers and
// every step's prerequisites. Fails if the blocks do not fit.
std::optional<DevicePlan> place(const Call& call, const Schedule& schedule, Index memory_bytes);

}  // namespace liftblas
