#include "cuda/module/step_call.hpp"

namespace liftblas::cuda {

template <>
Result perform(StepCall& call, const steps::Scale& step) {
  return call.launch("scale", tiles_of(step.a), step.side, step.factors, step.a);
}

}  // namespace liftblas::cuda
