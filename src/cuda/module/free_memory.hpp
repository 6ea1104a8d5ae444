#pragma once

#include "device/table.hpp"

namespace liftblas::cuda {

// By the driver's management library, which needs no context. Where that cannot tell, all of the card's memory.
std::size_t free_memory_unopened(const liftblas_card* card);

}  // namespace liftblas::cuda
