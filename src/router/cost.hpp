// How long a call takes on each side, in seconds.
#pragma once

#include <optional>

#include "router/machine.hpp"

namespace liftblas {

// No GPU call is faster than this, if the copy threads must be woken first.
inline constexpr double least_gpu_seconds = 110e-6;
// Driver, context, cuBLAS and its first kernels.
inline constexpr double start_up_seconds = 0.6;

double cpu_seconds(const Call& call, const Host& host);

// On the first `cards` cards. Fails if the call cannot be made to fit.
std::optional<double> gpu_seconds(const Call& call, const Machine& machine, int cards);

}  // namespace liftblas
