#include "cuda/module/step_call.hpp"

namespace liftblas::cuda {

template <>
Result perform(StepCall& call, const steps::Getrf& step) {
  const steps::Matrix& a = step.a;
  if (!call.runs)
    return call.ask(LIFTBLAS_CUSOLVER(cusolverDnXgetrf_bufferSize), a.rows, a.cols, call.type, a.data, a.ld, call.type);
  return call.call(LIFTBLAS_CUSOLVER(cusolverDnXgetrf), a.rows, a.cols, call.type, a.data, a.ld,
                   static_cast<Index*>(step.ipiv), call.type);
}

}  // namespace liftblas::cuda
