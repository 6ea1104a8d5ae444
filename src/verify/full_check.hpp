#pragma once

#include <optional>

#include "blas/cpu_blas.hpp"
#include "verify/matrix_copy.hpp"
#include "verify/relation.hpp"

namespace liftblas {

// Among the elements that rounding cannot explain.
struct Mismatch {
  Index row = 0;  // of the largest absolute difference, from 0
  Index col = 0;
  double absolute = 0;
  double relative = 0;
};

// Compares the result of `call` with the CPU's, `expected`, within bounds that hold for any order of summation.
std::optional<Mismatch> find_mismatch(const CpuBlas& blas, const Call& call, const Relation& relation,
                                      const HostMatrix& expected, double roundoff);

}  // namespace liftblas
