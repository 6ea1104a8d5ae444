// cuSOLVER is large and optional, so it is loaded when first needed and never linked.
#pragma once

#include <cusolverDn.h>

#include "cuda/module/result.hpp"

// Only the function's type comes from the header.
#define LIFTBLAS_CUSOLVER(name) (SolverFunction<decltype(name)>{#name})
#define LIFTBLAS_WITH_QUERY(name) LIFTBLAS_CUSOLVER(name##_bufferSize), LIFTBLAS_CUSOLVER(name)

namespace liftblas::cuda {

// Null if the library or the function is missing; `result` then says which, until the next call.
void* find_in_cusolver(const char* name, Result& result);

Result result_of_cusolver(const char* name, cusolverStatus_t status);

template <class Signature>
struct SolverFunction {
  const char* name;

  template <class... Arguments>
  Result operator()(Arguments... arguments) const {
    Result result;
    auto* const function = reinterpret_cast<Signature*>(find_in_cusolver(name, result));
    return function == nullptr ? result : result_of_cusolver(name, function(arguments...));
  }
};

}  // namespace liftblas::cuda
