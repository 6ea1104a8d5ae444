// Times the long calls of blas/vector_routines.hpp for a report, and changes nothing else about them.
#pragma once

#include "blas/vector_routines.hpp"
#include "core/api.hpp"

namespace liftblas {

// Null unless there is a ledger.
decltype(Binding::serve) server_of(VectorSymbol symbol);

}  // namespace liftblas
