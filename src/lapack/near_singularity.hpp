// Whether LAPACK refuses a singular matrix depends on its rounding, which the card does not share. These tell a
// factorisation that rounding could have made fail, in any units of the rows and columns. Most are cleared by their
// diagonal and `largest`, the input's largest element; for the others `input` is read again.
#pragma once

#include "lapack/solver.hpp"

namespace liftblas::lapack {

// Beside elements of size 1.
double pivot_rounding(const Solver& solver, Index steps);

bool has_negligible_lu_pivot(Solver& solver, const HostBlock& input, double largest, std::span<const Number> diagonal,
                             std::span<const Index> pivots);

// `lower` is the Cholesky factor.
bool is_nearly_indefinite(Solver& solver, const HostBlock& input, double largest, const DeviceMatrix& lower,
                          std::span<const Number> diagonal);

}  // namespace liftblas::lapack
