#include "blas/verify/verifier.hpp"

#include "blas/verify/quick_check.hpp"
#include "blas/verify/tiles.hpp"
#include "system/signal_block.hpp"

namespace liftblas {
namespace {

// While it lives, long double has all its bits, rounds to nearest, and neither traps nor leaves flags behind.
class QuietLongDouble {
 public:
  QuietLongDouble() { asm volatile("fnstenv %0\n\tfninit" : "=m"(saved_) : : "memory"); }
  ~QuietLongDouble() { asm volatile("fldenv %0" : : "m"(saved_) : "memory"); }
  QuietLongDouble(const QuietLongDouble&) = delete;
  QuietLongDouble& operator=(const QuietLongDouble&) = delete;

 private:
  std::array<std::uint32_t, 7> saved_{};
};

}  // namespace

Verifier::Verifier(const Call& call, liftblas_math math, ForEach for_each)
    : call_(call), precision_(precision_of(call.type, math)) {
  if (reads_result(call)) {
    const HostMatrix& old = old_.emplace(call).matrix();
    for_each_tile(for_each, call.n, call.m, 1, [&](Range cols, Range rows) {
      copy_referenced(matrix_of(call, Operand::c), old, {rows, cols});
    });
  }
  relation_ = relation_of(call, old_ ? old_->matrix() : HostMatrix{});
}

bool Verifier::passes_quick_check(ForEach for_each) const {
  return looks_right(call_.type, relation_, precision_, for_each);
}

void Verifier::prepare_full_check() {
  if (!memory_) memory_ = std::make_unique<FullCheckMemory>(call_);
}

std::optional<Mismatch> Verifier::check_and_repair(const CpuBlas& blas) {
  const QuietArithmetic arithmetic;
  const QuietLongDouble long_double;
  const Rect all = whole(extent_of(call_, Operand::c));
  const ResultBuffer& expected = memory_->expected;
  if (old_) copy_referenced(old_->matrix(), expected.matrix(), all);
  run_on_cpu(blas, expected.as_result_of(call_));
  const std::optional<Mismatch> mismatch = find_mismatch(blas, call_, relation_, precision_, *memory_);
  if (mismatch) copy_referenced(expected.matrix(), matrix_of(call_, Operand::c), all);
  return mismatch;
}

void Verifier::restore() const {
  if (old_) copy_referenced(old_->matrix(), matrix_of(call_, Operand::c), whole(extent_of(call_, Operand::c)));
}

}  // namespace liftblas
