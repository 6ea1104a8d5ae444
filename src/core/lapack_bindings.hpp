// LAPACK's part of bindings.hpp.
#pragma once

#include "blas/name_scheme.hpp"
#include "core/api.hpp"
#include "lapack/symbols.hpp"
#include "settings/settings.hpp"

namespace liftblas {

// Ends the program if no CPU LAPACK has `name`.
Binding bind_for_lapack_provider(const Provider& provider, const char* name);

// `function` is what the loader has bound `symbol` to.
Binding bind_lapack_for_guest(lapack::Symbol symbol, NameScheme scheme, void* function, const Settings& settings);

}  // namespace liftblas
