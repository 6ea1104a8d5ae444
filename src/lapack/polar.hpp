#pragma once

#include "lapack/solver.hpp"

namespace liftblas::lapack {

// The factor Q of a square matrix = Q H, with H positive semidefinite. Q^H matrix is H to rounding, however singular
// the matrix is, but Q is unitary only on the singular values that are more than rounding. `norm` is at least the
// matrix's.
DeviceMatrix polar_factor(Solver& solver, const DeviceMatrix& matrix, double norm);

}  // namespace liftblas::lapack
