#pragma once

#include "core/api.hpp"

namespace liftblas::front {

// Loads the core at the first use. Without it the program cannot go on, so this says why and ends it.
const CoreApi& core();

}  // namespace liftblas::front
