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

// Of a square matrix: the largest sum of magnitudes in a column, or in a row.
double norm_of(Solver& solver, const HostBlock& matrix, bool by_rows);

// A matrix, or its adjoint, times a vector.
using Operator = FunctionRef<std::vector<Number>(const std::vector<Number>& vector, bool is_adjoint)>;

double estimate_one_norm(Type type, Index rows, Operator times);
// Declines the call where LAPACK's solves would rescale.
void require_no_overflow(const Solver& solver, std::span<const Number> solution);

// Of the product of `factors`: in the 1-norm, or by rows in the infinity norm. Declines the call near overflow, and
// checks each solve if the solver verifies.
double estimate_inverse_norm(Solver& solver, std::span<const Factor> factors, bool by_rows);

// Delivers 1 / (norm * inverse_norm) as RCOND, unless that is near overflow or underflow.
void deliver_reciprocal_condition(Solver& solver, double norm, double inverse_norm);

// For `triangles` solves in each round.
Effort estimating(double n, double triangles);

}  // namespace liftblas::lapack
