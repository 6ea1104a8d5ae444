#include "cuda/module/step_call.hpp"

namespace liftblas::cuda {

template <>
Result perform(StepCall& call, const steps::Getrs& step) {
  if (!call.runs) return {};
  const auto& [op, a, ipiv, b] = step;
  return LIFTBLAS_CUSOLVER(cusolverDnXgetrs)(call.solver.handle, call.solver.parameters, call.op(op), a.rows, b.cols,
                                             call.type, a.data, a.ld, static_cast<Index*>(ipiv), call.type, b.data,
                                             b.ld, call.solver.info);
}

}  // namespace liftblas::cuda
