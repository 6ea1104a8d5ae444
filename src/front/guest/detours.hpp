// The guest's stubs, each of which remembers what an import slot held before it.
#pragma once

#include "system/loaded_objects.hpp"

namespace liftblas::front {

// A stub for `function` if that is the routine `name` of a BLAS or LAPACK other than ours; otherwise `function`.
void* take_function(void* function, const char* name);

// These two run inside with_objects_held().

// Points `slot` at a stub if it leads to a BLAS or LAPACK other than ours, or may once it is bound.
void take_slot(const LoadedObject& object, const ImportSlot& slot);

// After objects have been unloaded: frees the stubs that lead nowhere. If a library may have gone, the others learn
// theirs anew. `older_objects` identifies those that were loaded before the last adoption, and still are.
void review_detours(std::span<const void* const> older_objects);

}  // namespace liftblas::front
