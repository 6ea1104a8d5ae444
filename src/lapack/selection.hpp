#pragma once

#include "lapack/solver.hpp"

namespace liftblas::lapack {

// What the call's SELECT says of each value, asked on the caller's thread. A pair in a real type is selected if either
// of the two is. `betas` is empty unless they are a pencil's.
std::vector<char> ask_select(Solver& solver, const Arguments& call, std::span<const Number> alphas,
                             std::span<const Number> betas);

}  // namespace liftblas::lapack
