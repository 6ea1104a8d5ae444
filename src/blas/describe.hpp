#pragma once

#include <string>

#include "blas/names.hpp"

namespace liftblas {

// Such as "dgemm m=90 n=70 k=80".
inline std::string name_and_sizes(const Call& call) {
  return std::string(name_of(call).c_str()) + " m=" + std::to_string(call.m) + " n=" + std::to_string(call.n) +
         " k=" + std::to_string(call.k);
}

}  // namespace liftblas
