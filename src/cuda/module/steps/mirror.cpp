#include "cuda/module/step_call.hpp"

namespace liftblas::cuda {

template <>
Result perform(StepCall& call, const steps::Mirror& step) {
  return call.launch("mirror", tiles_of(step.a), step.source, step.op, step.a);
}

}  // namespace liftblas::cuda
