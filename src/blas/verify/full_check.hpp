#pragma once

#include <optional>
#include <vector>

#include "blas/cpu_blas.hpp"
#include "blas/verify/magnitude.hpp"
#include "blas/verify/matrix_copy.hpp"
#include "blas/verify/precision.hpp"
#include "blas/verify/relation.hpp"
#include "blas/verify/residual.hpp"

namespace liftblas {

// The element farthest from the CPU's, among those found wrong.
struct Mismatch {
  Index row = 0;  // from 0
  Index col = 0;
  double absolute = 0;
  double relative = 0;
};

struct FullCheckMemory {
  // For one of a relation's terms: the Euclidean norms of the left rows and the right columns.
  struct Norms {
    std::vector<Big> rows;
    std::vector<Big> cols;
  };

  // Each right-hand side of a solve is a system of its own, which is either solved or not.
  struct System {
    bool differs = false;
    bool is_finite = true;
    bool is_safe_on_cpu = true;
  };

  explicit FullCheckMemory(const Call& call);

  ResultBuffer expected;
  std::vector<Norms> norms;
  std::optional<Residual> residual;
  std::vector<System> systems;
};

// Ranks the elements of the call's result by their distance from the CPU's, `memory.expected`, or those of a solve by
// their residual, and judges the worst exactly. Allocates nothing.
std::optional<Mismatch> find_mismatch(const CpuBlas& blas, const Call& call, const Relation& relation,
                                      const Precision& precision, FullCheckMemory& memory);

}  // namespace liftblas
