// The estimate of an inverse's norm that LAPACK's condition numbers rest on.
#pragma once

#include "lapack/routine.hpp"

namespace liftblas::lapack {

// A triangle, in the caller's memory and on the card, as a factor of a matrix.
struct Factor {
  HostBlock on_host;
  DeviceMatrix on_card;
  bool is_adjoint = false;
};

// Of the product of `factors`: in the 1-norm, or by rows in the infinity norm. Declines the call near overflow, and
// checks each solve if the solver verifies.
double estimate_inverse_norm(Solver& solver, std::span<const Factor> factors, bool by_rows);

// Delivers 1 / (norm * inverse_norm) as RCOND, unless that is near overflow or underflow.
void deliver_reciprocal_condition(Solver& solver, double norm, double inverse_norm);

// For `triangles` solves in each round.
Effort estimating(double n, double triangles);

}  // namespace liftblas::lapack
