// LIFTBLAS_VERIFY for one call.
#pragma once

#include <optional>

#include "engine/copy_pool.hpp"
#include "verify/full_check.hpp"

namespace liftblas {

class Verifier {
 public:
  // Before the call runs: keeps what it will overwrite and still needs.
  Verifier(const Call& call, liftblas_math math, CopyPool& pool);

  [[nodiscard]] bool passes_quick_check(CopyPool& pool) const;

  // Recomputes the call on the CPU. After a mismatch the caller has the CPU's result.
  [[nodiscard]] std::optional<Mismatch> check_and_repair(const CpuBlas& blas) const;

  // Undoes the call, as far as running it again needs. Allocates nothing.
  void restore() const;

 private:
  Call call_;
  double roundoff_;
  std::optional<ResultBuffer> old_;
  Relation relation_;
};

}  // namespace liftblas
