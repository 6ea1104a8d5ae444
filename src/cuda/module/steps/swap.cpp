#include "cuda/module/step_call.hpp"

namespace liftblas::cuda {

template <>
Result perform(StepCall& call, const steps::Swap& step) {
  return call.launch("swap", tiles_of(step.a), step.side, step.partners, step.a);
}

}  // namespace liftblas::cuda
