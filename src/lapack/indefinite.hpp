// Bunch and Kaufman's factorisation of a symmetric or Hermitian matrix on the card, and solves with it. An upper
// triangle is a lower one with its rows and columns in reverse, and the card sees only the latter.
#pragma once

#include "lapack/routine.hpp"

namespace liftblas::lapack {

class IndefiniteFactors {
 public:
  // These two read the call's A, and decline a singular matrix. The first commits A and IPIV, and the other reads IPIV.
  static IndefiniteFactors of_matrix(Solver& solver, const Arguments& call);
  static IndefiniteFactors as_given(Solver& solver, const Arguments& call);

  void solve(const DeviceMatrix& b);
  DeviceMatrix inverse();
  // The product of the factors, as the caller has them, with x.
  [[nodiscard]] Sampled times(Probe& probe, const HostBlock& factors, Sampled x) const;
  // The transpose, or for a Hermitian matrix the adjoint.
  [[nodiscard]] Op symmetry() const { return symmetry_; }

 private:
  IndefiniteFactors(Solver& solver, const Arguments& call);

  void turn_if_upper(const DeviceMatrix& matrix) const;
  void add_panel();
  // The row of the input at each position.
  [[nodiscard]] std::vector<Index> order() const;
  [[nodiscard]] Number flipped(Number element) const { return symmetry_ == Op::adjoint ? std::conj(element) : element; }
  [[nodiscard]] Bands fetch_blocks() const;
  [[nodiscard]] bool has_negligible_pivot(const HostBlock& input, double largest) const;
  // From LAPACK's form to a plain triangle, and the inverse of D.
  void prepare_solves();

  Solver& solver_;
  Op symmetry_;
  bool is_upper_;
  DeviceMatrix matrix_{};
  // As for a lower triangle, but a block's second is 0.
  std::vector<Index> pivots_;
  std::optional<Bands> inverse_of_d_;
};

// Their efforts, for so many right sides.
Effort effort_of_indefinite(double order, bool factors, double columns);

}  // namespace liftblas::lapack
