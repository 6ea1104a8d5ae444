// The BLASes and LAPACKs that a program has brought itself.
#pragma once

#include "blas/cpu_blas.hpp"
#include "blas/name_scheme.hpp"
#include "fallback/binding/provider.hpp"

namespace liftblas {

// For the guest: the loaded BLAS that has `function`. Null if it is unclear how that reads integers.
const CpuBlas* blas_holding(void* function, NameScheme scheme);

// The BLAS under the loaded LAPACK that has `function`, with the width of that LAPACK. Null if either is unclear.
const CpuBlas* blas_under_lapack(void* function, NameScheme scheme);

// Another routine of the library in which `function` is `name`, decorated alike. Null if there is none.
void* routine_beside(void* function, std::string_view name, std::string_view other);

// Whether the library that has `function` is proved to read numbers of `type` as we do.
bool has_usual_reals(void* function, NameScheme scheme, Type type, bool is_lapack);

// Whether `address` lies in a LAPACK. The answer is remembered, so it may be stale after an unloading.
bool is_in_lapack(const void* address);

// The program's own handler, which a preloaded provider's hides. It may be in a module loaded with RTLD_LOCAL.
void* hidden_error_handler(const char* name);

// For a provider, as in CoreApi.
bool is_preloaded(const Provider& provider);
void* foreign_function(const Provider& provider, const char* name, const void* caller);

}  // namespace liftblas
