// How long a level-3 call takes on each side, in seconds.
#pragma once

#include <optional>

#include "blas/planner/tiling.hpp"

namespace liftblas {

struct Level3Model {
#define NUMBER(name, magnitude, value) double name = value;
#include "blas/cost_model.inc"
#undef NUMBER
};

double cpu_seconds(const Call& call, const Host& host, const Level3Model& model = {});

// The transfers of a call that uploads all before it downloads anything.
double one_way_after_the_other_seconds(double up_bytes, double down_bytes, const Card& card, double copy_rate);

// With `sharers` cards being fed at once. The memory of `limits` is ignored.
DeviceBudget budget_on(const Card& card, const Call& call, const Host& host, int sharers, TilingLimits limits);

// On the first `cards` cards, which hold `kept_bytes` of the inputs already. Fails if the call cannot be made to fit.
std::optional<double> gpu_seconds(const Call& call, const Machine& machine, int cards, TilingLimits any_limits = {},
                                  const Level3Model& model = {}, double kept_bytes = 0);

}  // namespace liftblas
