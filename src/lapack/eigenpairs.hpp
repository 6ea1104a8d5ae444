// The plain Hermitian eigenproblem on the card. The vectors are always found, since nothing else can vouch for the
// values. The matrix stays as it is, and a call whose result fails its check is declined.
#pragma once

#include "lapack/sketch.hpp"

namespace liftblas::lapack {

struct Eigenpairs {
  std::vector<Number> values;  // ascending
  DeviceMatrix vectors;
  double error = 0;  // of any value

  [[nodiscard]] Decomposition decomposition() const { return {{vectors}, values, {vectors}}; }
};

// The card's reductions take norms without scaling. Where one meets a column whose squares underflow, as when rounding
// errors of rounding errors are all that is left of a matrix, its vectors are not orthogonal. This leaves no such
// column in a matrix whose rows are about 1 long, by an irregular change to a diagonal that is as small as rounding.
void add_jitter(Solver& solver, const DeviceMatrix& line);

// To the rounding of the largest value.
Eigenpairs find_eigenpairs(Solver& solver, const Term& matrix, const Sketch& sketch);

struct EigenvalueNeeds {
  Range wanted;
  double tolerance = 0;  // ABSTOL
  bool is_tridiagonal = false;
};

// With the small values as good as LAPACK's.
Eigenpairs find_accurate_eigenpairs(Solver& solver, const Term& matrix, const EigenvalueNeeds& needs);

}  // namespace liftblas::lapack
