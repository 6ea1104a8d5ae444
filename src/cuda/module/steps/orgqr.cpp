#include "cuda/module/step_call.hpp"

namespace liftblas::cuda {
namespace {

template <class T, class Query, class Routine>
Result orgqr(StepCall& call, const steps::Orgqr& step, const Query& query, const Routine& routine) {
  const auto& [a, reflectors, tau] = step;
  return call.ask_or_call_narrow<T>(query, routine, static_cast<int>(a.rows), static_cast<int>(a.cols),
                                    static_cast<int>(reflectors), static_cast<T*>(a.data), static_cast<int>(a.ld),
                                    static_cast<T*>(tau));
}

}  // namespace

template <>
Result perform(StepCall& call, const steps::Orgqr& step) {
  if (!fits_in_int(step.a)) return unsupported("cuSOLVER applies reflectors to fewer than 2^31 elements");
  switch (call.step.type) {
    case Type::s: return orgqr<float>(call, step, LIFTBLAS_WITH_QUERY(cusolverDnSorgqr));
    case Type::d: return orgqr<double>(call, step, LIFTBLAS_WITH_QUERY(cusolverDnDorgqr));
    case Type::c: return orgqr<cuComplex>(call, step, LIFTBLAS_WITH_QUERY(cusolverDnCungqr));
    default: return orgqr<cuDoubleComplex>(call, step, LIFTBLAS_WITH_QUERY(cusolverDnZungqr));
  }
}

}  // namespace liftblas::cuda
