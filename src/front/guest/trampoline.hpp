// libblastrampoline, which is Julia's BLAS and LAPACK, only jumps on to functions that it has found with dlsym. So the
// guest takes over its slot of dlsym, and hands it stubs.
#pragma once

#include "system/loaded_objects.hpp"

namespace liftblas::front {

inline bool is_trampoline(const LoadedObject& object) { return object.defines("lbt_forward"); }

// Runs inside with_objects_held().
void take_lookups(const LoadedObject& trampoline);

}  // namespace liftblas::front
