#pragma once

#include <cstddef>

#include "engine/engine.hpp"

namespace liftblas {

// Runs a product of small integers, whose result is exact in every math mode, through the engine: a square of
// `order` for each of its first `devices` devices. Failures of the device are thrown.
bool passes_self_test(Engine& engine, std::size_t devices, Type type, Index order, const RunOptions& options);

}  // namespace liftblas
