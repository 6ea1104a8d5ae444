// Level-3 calls, from a frame to the router and back to the CPU.
#pragma once

#include "blas/symbols.hpp"
#include "core/api.hpp"

namespace liftblas {

decltype(Binding::serve) server_of(Level3Symbol symbol, bool is_ilp64);

// As in CoreApi.
void make_no_op_call(Level3Symbol symbol, void* function);

}  // namespace liftblas
