#include "cuda/module/step_call.hpp"

namespace liftblas::cuda {

template <>
Result perform(StepCall& call, const steps::Norms& step) {
  return call.launch("norms", step.a.cols, step.a, step.lengths);
}

}  // namespace liftblas::cuda
