#include "cuda/module/step_call.hpp"

namespace liftblas::cuda {
namespace {

template <class Query, class Routine, class... Options>
Result svd(StepCall& call, const steps::Gesvd& step, const Query& query, const Routine& routine, Options... options) {
  const auto& [a, values, u, v] = step;
  return call.ask_or_call(query, routine, options..., a.rows, a.cols, call.type, a.data, a.ld, call.real_type, values,
                          call.type, u.data, u.ld, call.type, v.data, v.ld, call.type);
}

}  // namespace

template <>
Result perform(StepCall& call, const steps::Gesvd& step) {
  constexpr signed char job = 'S';
  call.wants_pinned_workspace = true;
  return svd(call, step, LIFTBLAS_WITH_QUERY(cusolverDnXgesvd), job, job);
}

template <>
Result perform(StepCall& call, const steps::Gesvdp& step) {
  const auto polar = [&](auto... arguments) {
    return LIFTBLAS_CUSOLVER(cusolverDnXgesvdp)(arguments..., &call.perturbation);
  };
  constexpr int economical = 1;
  return svd(call, step, LIFTBLAS_CUSOLVER(cusolverDnXgesvdp_bufferSize), polar, CUSOLVER_EIG_MODE_VECTOR, economical);
}

}  // namespace liftblas::cuda
