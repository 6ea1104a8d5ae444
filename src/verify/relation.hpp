// What a call claims, as an equation between matrices that can be read afterwards:
//   scale * result = sum of alpha * left * right + beta * old
// A solve is turned around, so that it is judged by its residual, however ill-conditioned it is.
#pragma once

#include <complex>
#include <vector>

#include "blas/geometry.hpp"
#include "liftblas_device.h"

namespace liftblas {

// op(matrix), where a triangle may stand for a symmetric or Hermitian whole.
struct Factor {
  HostMatrix matrix;
  Extent stored{};
  Op op = Op::none;
  Op mirror = Op::none;  // none: the other triangle is zero

  [[nodiscard]] Index rows() const { return op == Op::none ? stored.rows : stored.cols; }
  [[nodiscard]] Index cols() const { return op == Op::none ? stored.cols : stored.rows; }
  [[nodiscard]] bool has_unit_diagonal() const { return matrix.mask.skips_diagonal; }

  // A referenced element of the matrix as stored.
  template <class T>
  [[nodiscard]] T at(Index row, Index col) const {
    const T value = *reinterpret_cast<const T*>(matrix.at(row, col));
    return row == col && matrix.mask.real_diagonal ? T(std::real(value)) : value;
  }
};

struct Term {
  Scalar alpha;
  Factor left;
  Factor right;
};

struct Relation {
  Scalar scale = one;
  Factor result;
  std::vector<Term> terms;
  Scalar beta = zero;
  Factor old;
};

// `old` holds the result's value from before the call, and may be empty if the call does not read it.
Relation relation_of(const Call& call, const HostMatrix& old);

// The relative error of one operation on the GPU.
double unit_roundoff(Type type, liftblas_math math);

}  // namespace liftblas
