#include "cuda/module/step_call.hpp"

namespace liftblas::cuda {

template <>
Result perform(StepCall& call, const steps::Geqrf& step) {
  const steps::Matrix& a = step.a;
  return call.ask_or_call(LIFTBLAS_WITH_QUERY(cusolverDnXgeqrf), a.rows, a.cols, call.type, a.data, a.ld, call.type,
                          step.tau, call.type);
}

}  // namespace liftblas::cuda
