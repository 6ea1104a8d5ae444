#include "cuda/module/step_call.hpp"

namespace liftblas::cuda {

template <>
Result perform(StepCall& call, const steps::Convert& step) {
  return call.launch("convert", tiles_of(step.b), step.a, step.b);
}

}  // namespace liftblas::cuda
