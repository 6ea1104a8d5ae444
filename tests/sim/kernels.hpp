#pragma once

#include "liftblas_device.h"

namespace liftblas::sim {

// With `corrupts`, the first element of the result comes out wrong.
void compute(const liftblas_operation& operation, bool corrupts);

}  // namespace liftblas::sim
