// The least that a LAPACK call from host memory can take: cuSOLVER's own time, and the bus's.
#pragma once

#include <optional>

#include "lapack/arguments.hpp"

namespace liftblas::bench {

struct Floor {
  double resident_seconds = 0;
  // Of the elements that the routine refers to.
  double bytes_up = 0;
  double bytes_down = 0;
};

// Nothing for a routine that cuSOLVER has no counterpart of.
std::optional<Floor> measure_floor(const lapack::Arguments& call);

}  // namespace liftblas::bench
