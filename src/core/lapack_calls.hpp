// LAPACK calls, from a frame to the router and back to the CPU.
#pragma once

#include <span>

#include "core/api.hpp"
#include "lapack/symbols.hpp"

namespace liftblas {

// The binding's `blas` gives the width of the integers and the CPU's speed, and its `function` must not be null.
decltype(Binding::serve) server_of(lapack::Symbol symbol);

// As in CoreApi.
void make_no_op_call(lapack::Symbol symbol, void* function);

// Runs the routine `other` of the LAPACK that has `function` as `name`. False if that lacks it.
bool call_routine_beside(void* function, std::string_view name, std::string_view other,
                         std::span<void* const> addresses);

}  // namespace liftblas
