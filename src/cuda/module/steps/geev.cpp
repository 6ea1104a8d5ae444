#include "cuda/module/step_call.hpp"

namespace liftblas::cuda {
namespace {

// Headers before CUDA 12.6 lack it.
template <class... Last>
using Xgeev = cusolverStatus_t(cusolverDnHandle_t, cusolverDnParams_t, cusolverEigMode_t, cusolverEigMode_t, Index,
                               cudaDataType, void*, Index, cudaDataType, void*, cudaDataType, void*, Index,
                               cudaDataType, void*, Index, cudaDataType, Last...);

}  // namespace

template <>
Result perform(StepCall& call, const steps::Geev& step) {
  const auto& [a, values, right] = step;
  if (!fits_in_int(a) || !fits_in_int(right)) return unsupported("cuSOLVER's geev takes fewer than 2^31 elements");
  call.wants_pinned_workspace = true;
  return call.ask_or_call(SolverFunction<Xgeev<std::size_t*, std::size_t*>>{"cusolverDnXgeev_bufferSize"},
                          SolverFunction<Xgeev<void*, std::size_t, void*, std::size_t, int*>>{"cusolverDnXgeev"},
                          CUSOLVER_EIG_MODE_NOVECTOR, CUSOLVER_EIG_MODE_VECTOR, a.rows, call.type, a.data, a.ld,
                          call.type, values, call.type, nullptr, a.rows, call.type, right.data, right.ld, call.type);
}

}  // namespace liftblas::cuda
