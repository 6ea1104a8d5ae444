#include "cuda/module/step_call.hpp"

namespace liftblas::cuda {

template <>
Result perform(StepCall& call, const steps::Copy& step) {
  return call.launch("copy", tiles_of(step.b), step.op, step.a, step.b, step.factor);
}

}  // namespace liftblas::cuda
