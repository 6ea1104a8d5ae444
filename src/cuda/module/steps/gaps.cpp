#include "cuda/module/step_call.hpp"

namespace liftblas::cuda {

template <>
Result perform(StepCall& call, const steps::Gaps& step) {
  return call.launch("gaps", tiles_of(step.z), step.a, step.values, step.z);
}

}  // namespace liftblas::cuda
