#pragma once

#include <optional>
#include <span>

#include "planner/plan.hpp"
#include "planner/tiling.hpp"

namespace liftblas {

struct DeviceBudget {
  TilingLimits limits;
  DeviceSpeed speed;
};

// The part of the result between the fractions `from` and `to` of a call's work. May be empty.
Rect region_between(const Call& call, double from, double to, Index granule);

// Plans a call that has work to do, shared among `devices` by their speed. Fails if a share does not fit.
std::optional<Plan> make_plan(const Call& call, std::span<const DeviceBudget> devices);

}  // namespace liftblas
