// What a device may do to numbers and still be right.
#pragma once

#include "blas/call.hpp"
#include "device/table.hpp"

namespace liftblas {

struct Precision {
  double roundoff = 0;          // of one operation, to nearest
  double input_roundoff = 0;    // to nearest, where the factors are shortened first; truncation doubles it
  bool is_fixed_point = false;  // the factors keep bits relative to the largest of their row or column
};

constexpr Precision precision_of(Type type, liftblas_math math) {
  if (is_single(type)) return {.roundoff = 0x1p-24, .input_roundoff = math == LIFTBLAS_MATH_TF32 ? 0x1p-11 : 0};
  return {.roundoff = 0x1p-53, .is_fixed_point = math == LIFTBLAS_MATH_EMULATED};
}

}  // namespace liftblas
