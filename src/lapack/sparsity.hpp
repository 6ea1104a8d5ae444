// Patterns of zeros in the caller's matrix, with which LAPACK is quicker or more accurate than in general. A dense
// matrix is told after a few of its columns.
#pragma once

#include "lapack/solver.hpp"

namespace liftblas::lapack {

bool is_tridiagonal(Solver& solver, const HostBlock& matrix);
// Tridiagonal, and zero on one of those three diagonals too.
bool has_two_diagonals(Solver& solver, const HostBlock& matrix);

// Whether a permutation seems to make it block triangular, with no block as large as half of it.
bool falls_into_blocks(Solver& solver, const HostBlock& matrix);

}  // namespace liftblas::lapack
