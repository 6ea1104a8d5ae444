#include "cuda/module/step_call.hpp"

namespace liftblas::cuda {
namespace {

template <class T, class Query, class Routine>
Result ormqr(StepCall& call, const steps::Ormqr& step, const Query& query, const Routine& routine) {
  const auto& [side, op, a, tau, c] = step;
  return call.ask_or_call_narrow<T>(query, routine, to_side(static_cast<char>(side)), call.op(op),
                                    static_cast<int>(c.rows), static_cast<int>(c.cols), static_cast<int>(a.cols),
                                    static_cast<T*>(a.data), static_cast<int>(a.ld), static_cast<T*>(tau),
                                    static_cast<T*>(c.data), static_cast<int>(c.ld));
}

}  // namespace

template <>
Result perform(StepCall& call, const steps::Ormqr& step) {
  if (!fits_in_int(step.a) || !fits_in_int(step.c))
    return unsupported("cuSOLVER applies reflectors to fewer than 2^31 elements");
  switch (call.step.type) {
    case Type::s: return ormqr<float>(call, step, LIFTBLAS_WITH_QUERY(cusolverDnSormqr));
    case Type::d: return ormqr<double>(call, step, LIFTBLAS_WITH_QUERY(cusolverDnDormqr));
    case Type::c: return ormqr<cuComplex>(call, step, LIFTBLAS_WITH_QUERY(cusolverDnCunmqr));
    default: return ormqr<cuDoubleComplex>(call, step, LIFTBLAS_WITH_QUERY(cusolverDnZunmqr));
  }
}

}  // namespace liftblas::cuda
