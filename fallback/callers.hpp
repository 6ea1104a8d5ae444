// A preloaded front gets calls that were meant for another BLAS. This finds that BLAS from the caller's address.
#pragma once

#include "core/api.hpp"

namespace liftblas {

// As in CoreApi.
bool is_preloaded(const void* front);
void* foreign_function(const char* name, const void* caller, bool wide_integers, NextSymbol next);
Destination wheel_function(const char* name, const void* caller, const NameScheme& scheme);

}  // namespace liftblas
