#include "verify/verifier.hpp"

#include "system/shield.hpp"
#include "verify/quick_check.hpp"

namespace liftblas {

Verifier::Verifier(const Call& call, liftblas_math math, CopyPool& pool)
    : call_(call), roundoff_(unit_roundoff(call.type, math)) {
  if (reads_result(call)) {
    const HostMatrix& old = old_.emplace(call).matrix();
    const Index width = ceil_div(call.n, 64);
    pool.for_each(static_cast<std::size_t>(ceil_div(call.n, width)), [&](std::size_t piece) {
      const Index begin = static_cast<Index>(piece) * width;
      copy_referenced(matrix_of(call, Operand::c), old, {{0, call.m}, {begin, std::min(begin + width, call.n)}});
    });
  }
  relation_ = relation_of(call, old_ ? old_->matrix() : HostMatrix{});
}

bool Verifier::passes_quick_check(CopyPool& pool) const { return looks_right(call_.type, relation_, roundoff_, pool); }

std::optional<Mismatch> Verifier::check_and_repair(const CpuBlas& blas) const {
  const Rect all = whole(extent_of(call_, Operand::c));
  const ResultBuffer expected(call_);
  if (old_) copy_referenced(old_->matrix(), expected.matrix(), all);
  const Shield shield;
  run_on_cpu(blas, expected.as_result_of(call_));
  const std::optional<Mismatch> mismatch = find_mismatch(blas, call_, relation_, expected.matrix(), roundoff_);
  if (mismatch) copy_referenced(expected.matrix(), matrix_of(call_, Operand::c), all);
  return mismatch;
}

void Verifier::restore() const {
  if (old_) copy_referenced(old_->matrix(), matrix_of(call_, Operand::c), whole(extent_of(call_, Operand::c)));
}

}  // namespace liftblas
