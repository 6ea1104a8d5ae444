#include "cuda/module/step_call.hpp"

namespace liftblas::cuda {

template <>
Result perform(StepCall& call, const steps::Syevd& step) {
  const auto& [uplo, a, values] = step;
  return call.ask_or_call(LIFTBLAS_WITH_QUERY(cusolverDnXsyevd), CUSOLVER_EIG_MODE_VECTOR,
                          to_fill(static_cast<char>(uplo)), a.rows, call.type, a.data, a.ld, call.real_type, values,
                          call.type);
}

}  // namespace liftblas::cuda
