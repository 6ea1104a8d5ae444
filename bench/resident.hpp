// The limits of the card and the bus.
#pragma once

#include "blas/call.hpp"

namespace liftblas::bench {

// cuBLAS's own routine on the call's data, with the data already on the card.
double resident_seconds(const Call& call);

struct BusRates {
  double up = 0;  // bytes a second, from pinned memory
  double down = 0;
};

BusRates measure_bus();

}  // namespace liftblas::bench
