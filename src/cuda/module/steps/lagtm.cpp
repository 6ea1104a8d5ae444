#include "cuda/module/step_call.hpp"

namespace liftblas::cuda {

template <>
Result perform(StepCall& call, const steps::Lagtm& step) {
  return call.launch("lagtm", tiles_of(step.b), step.side, step.bands, step.a, step.b, step.beta);
}

}  // namespace liftblas::cuda
