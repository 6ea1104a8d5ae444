// A Schur form from eigenvectors. With V = Z R and its images = Q R', both Q^H A Z and Q^H B Z are triangular, but for
// V's residuals times the inverse of R. Those are dropped, and the call is declined if that changes A or B too much.
#pragma once

#include "lapack/eigensystem.hpp"

namespace liftblas::lapack {

// A = Q S Z^H and B = Q T Z^H, with LAPACK's standard blocks. Without a B, Q is Z and the betas are 1.
struct SchurForm {
  DeviceMatrix s{};
  DeviceMatrix t{};
  DeviceMatrix q{};
  DeviceMatrix z{};
  std::vector<Number> alphas;
  std::vector<Number> betas;
};

// In the order of the system's values.
SchurForm schur_form(Solver& solver, const GeneralProblem& problem, const Eigensystem& system);

}  // namespace liftblas::lapack
