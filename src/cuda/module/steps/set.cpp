#include "cuda/module/step_call.hpp"

namespace liftblas::cuda {

template <>
Result perform(StepCall& call, const steps::Set& step) {
  return call.launch("set", tiles_of(step.a), step.part, step.beside, step.diagonal, step.a);
}

}  // namespace liftblas::cuda
