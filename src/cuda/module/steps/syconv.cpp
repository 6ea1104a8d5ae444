#include "cuda/module/step_call.hpp"

namespace liftblas::cuda {

template <>
Result perform(StepCall& call, const steps::Syconv& step) {
  return call.launch("syconv", ceil_div(step.a.cols, 32), step.a, step.pivots);
}

}  // namespace liftblas::cuda
