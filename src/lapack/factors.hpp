// The LU and Cholesky factorisations on the card, and solves with them.
#pragma once

#include "lapack/routine.hpp"

namespace liftblas::lapack {

struct LuFactors {
  DeviceMatrix matrix;
  std::vector<Index> pivots;
  std::vector<Number> diagonal;  // if they were made here
};

// For those who check the result. It fails only on a pivot that is zero.
std::optional<LuFactors> factor_any_lu(Solver& solver, const DeviceMatrix& matrix);
// These decline a singular matrix. `matrix` is `input` on the card.
LuFactors factor_lu(Solver& solver, const HostBlock& input, const DeviceMatrix& matrix);
// With IPIV.
LuFactors upload_lu(Solver& solver, const HostBlock& factors);
void solve_lu(Solver& solver, const LuFactors& factors, Op op, const DeviceMatrix& b);

// op(P L U) x
Sampled lu_times(Probe& probe, const HostBlock& factors, std::span<const Index> pivots, const Sampled& x,
                 Op op = Op::none);

// In place. Declines a matrix that is not positive definite beyond doubt.
void factor_cholesky(Solver& solver, const HostBlock& input, const DeviceMatrix& matrix);
void solve_cholesky(Solver& solver, Uplo uplo, const DeviceMatrix& factor, const DeviceMatrix& b);

// L L^H x, or U^H U x
Sampled cholesky_times(Probe& probe, const HostBlock& factor, const Sampled& x);

// Clients use potrf to ask whether a matrix is definite, and the CPU says no at once if a leading minor does. This
// looks at the diagonal and the first minors, on the caller's thread.
std::optional<Reason> objection_to_cholesky(Type type, const HostBlock& matrix);

// The stage of solving with a triangle of order n.
Stage solving(double n, double columns);

}  // namespace liftblas::lapack
