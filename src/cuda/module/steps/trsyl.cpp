#include "cuda/module/step_call.hpp"

namespace liftblas::cuda {

template <>
Result perform(StepCall& call, const steps::Trsyl& step) {
  const auto& [a, b, c] = step;
  Result result;
  for (Index wave = 0; wave < c.rows + c.cols - 1 && !result.failed(); ++wave) {
    const Index length = std::min({wave + 1, c.rows, c.cols, c.rows + c.cols - 1 - wave});
    result = call.launch("trsyl", ceil_div(length, 8), wave, a, b, c);
  }
  return result;
}

}  // namespace liftblas::cuda
