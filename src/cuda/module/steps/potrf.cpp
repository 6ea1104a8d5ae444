#include "cuda/module/step_call.hpp"

namespace liftblas::cuda {

template <>
Result perform(StepCall& call, const steps::Potrf& step) {
  return call.ask_or_call(LIFTBLAS_WITH_QUERY(cusolverDnXpotrf), to_fill(static_cast<char>(step.uplo)), step.a.rows,
                          call.type, step.a.data, step.a.ld, call.type);
}

}  // namespace liftblas::cuda
