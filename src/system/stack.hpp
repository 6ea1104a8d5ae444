#pragma once

#include <cstddef>

namespace liftblas {

// The bytes left on the calling thread's stack; 0 on a stack that the thread library does not know.
std::size_t stack_left();

}  // namespace liftblas
