#pragma once

#include "blas/symbols.hpp"
#include "core/api.hpp"

namespace liftblas {

// What stays on the CPU goes to the binding's function as it came.
decltype(Binding::serve) server_of(Level2Symbol symbol);
void make_no_op_call(Level2Symbol symbol, void* function);

}  // namespace liftblas
