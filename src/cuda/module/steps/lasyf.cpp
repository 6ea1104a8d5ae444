#include "cuda/module/step_call.hpp"

namespace liftblas::cuda {

template <>
Result perform(StepCall& call, const steps::Lasyf& step) {
  const auto run = [&](char phase, Index blocks) {
    return call.launch("lasyf", blocks, phase, step.op, step.a, step.panel, step.l, step.w, step.state);
  };
  const Index all_rows = ceil_div(step.a.rows, 256);
  Result result = run('S', all_rows);
  // Those that follow a full panel do nothing.
  for (Index pivot = 0; pivot < std::min(step.panel.cols - 1, step.a.rows); ++pivot) {
    for (const char phase : {'C', 'R', 'P'}) {
      if (!result.failed()) result = run(phase, phase == 'P' ? 1 : all_rows);
    }
  }
  return result;
}

}  // namespace liftblas::cuda
