#include "cuda/module/step_call.hpp"

namespace liftblas::cuda {

template <>
Result perform(StepCall& call, const steps::Pstf2& step) {
  const auto& [a, l, pivots, remaining, positions] = step;
  Result result;
  for (Index col = 0; col < l.cols && !result.failed(); ++col)
    result = call.launch("pstf2", ceil_div(a.rows, 256), col, a, l, pivots, remaining, positions);
  return result;
}

}  // namespace liftblas::cuda
