#include "cuda/module/step_call.hpp"

namespace liftblas::cuda {

template <>
Result perform(StepCall& call, const steps::Hash& step) {
  const auto [rows, cols, down, count] = step.tiles(call.step.type);
  return call.launch("hash", count, step.part, step.diag, step.a, rows, cols, down, step.key, step.digests);
}

}  // namespace liftblas::cuda
