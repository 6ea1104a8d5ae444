// The CPU BLAS of this process, one for each width of integer.
#pragma once

#include <string>

#include "fallback/library.hpp"

namespace liftblas {

// Finds and binds it at the first use; `wanted` is LIFTBLAS_CPU_BLAS. Without one the program cannot go on, so this
// says what was tried and ends it.
const BlasLibrary& bind_backend(const std::string& wanted, bool wide_integers);

// After bind_backend().
const BlasLibrary& backend(bool wide_integers);

// What serves the exported function `name`: the back end's own, or ours. May be null.
void* function_at_hand(const char* name, bool wide_integers);

// Likewise, but goes on to the other installed BLASes, and ends the program if none has it.
void* backend_function(const char* name, bool wide_integers);

}  // namespace liftblas
