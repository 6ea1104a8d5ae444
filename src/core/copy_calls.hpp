#pragma once

#include "blas/symbols.hpp"
#include "core/api.hpp"

namespace liftblas {

decltype(Binding::serve) server_of(CopySymbol symbol, bool is_ilp64);
// As in CoreApi.
void make_no_op_call(CopySymbol symbol, void* function);
void forget_copies_in_child();

}  // namespace liftblas
