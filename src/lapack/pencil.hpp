// The generalised Hermitian eigenproblem with a definite B, by way of a plain one.
#pragma once

#include "lapack/eigenpairs.hpp"

namespace liftblas::lapack {

class Pencil {
 public:
  // `problem` is ITYPE. Declines the call unless B is definite.
  Pencil(Solver& solver, Index problem, const Term& a, const HostBlock& b);

  // B's Cholesky factor, in B's triangle.
  [[nodiscard]] const DeviceMatrix& factor() const { return factor_; }
  // The plain problem with the same values.
  [[nodiscard]] Term reduced() const;
  // Makes the plain problem's vectors the pencil's.
  void transform_back(const DeviceMatrix& vectors) const;
  [[nodiscard]] bool is_solved_by(const Eigenpairs& pairs) const;

 private:
  // With B = L L^H, the triangle that is L, or its adjoint.
  [[nodiscard]] Triangle lower_factor(Op op) const;

  Solver& solver_;
  Index problem_;
  Term a_;
  Term b_;
  DeviceMatrix factor_;
};

}  // namespace liftblas::lapack
