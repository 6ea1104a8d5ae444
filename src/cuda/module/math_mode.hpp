// Which of cuBLAS's math modes an operation gets. Free of CUDA's headers, so that the simulated device tests it too.
#pragma once

#include <cstdint>
#include <cstdlib>
#include <string_view>

#include "device/any_step.hpp"

namespace liftblas::cuda {

enum class MathMode : std::uint8_t { standard, pedantic, tf32, emulated };

inline bool environment_asks_for_emulation() { return std::getenv("CUBLAS_EMULATE_DOUBLE_PRECISION") != nullptr; }

// These would give emulation too few bits, or let it lose NaN and Inf.
inline bool environment_spoils_emulation() {
  return std::getenv("CUBLAS_FIXEDPOINT_EMULATION_MANTISSA_BIT_COUNT") != nullptr ||
         std::getenv("CUBLAS_EMULATION_SPECIAL_VALUES_SUPPORT_MASK") != nullptr;
}

inline bool may_emulate(liftblas_math math) {
  return math == LIFTBLAS_MATH_EMULATED && !environment_spoils_emulation();
}

inline bool environment_asks_for_tf32() {
  const char* const value = std::getenv("NVIDIA_TF32_OVERRIDE");
  return value != nullptr && std::string_view(value) != "0";
}

// Only the pedantic mode overrules NVIDIA_TF32_OVERRIDE and its like. It is nearly free in single precision,
// but in double it gives up the tensor cores.
inline MathMode math_mode(const liftblas_operation& operation) {
  if (operation.type == 's' || operation.type == 'c') {
    return operation.math == LIFTBLAS_MATH_TF32 ? MathMode::tf32 : MathMode::pedantic;
  }
  if (may_emulate(operation.math)) return MathMode::emulated;
  return environment_asks_for_emulation() ? MathMode::pedantic : MathMode::standard;
}

// cuSOLVER has no pedantic mode for the cuBLAS inside it. Null if the step would run in full precision.
inline const char* objection_to_precision(const AnyStep& step) {
  if (step.needs() == steps::Needs::nothing) return nullptr;
  if (is_single(step.type))
    return environment_asks_for_tf32() ? "NVIDIA_TF32_OVERRIDE would lower cuSOLVER's precision" : nullptr;
  return environment_asks_for_emulation() ? "CUBLAS_EMULATE_DOUBLE_PRECISION may lower cuSOLVER's precision" : nullptr;
}

}  // namespace liftblas::cuda
