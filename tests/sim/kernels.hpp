#pragma once

#include <optional>

#include "device/table.hpp"
#include "tests/sim/controls.hpp"

namespace liftblas::sim {

inline constexpr int all_bits = 53;

// gemm, symm and hemm round both factors to `input_bits` first.
void compute(const liftblas_operation& operation, int input_bits, std::optional<Corruption> corruption);

}  // namespace liftblas::sim
