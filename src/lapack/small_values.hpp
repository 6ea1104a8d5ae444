// The card's fast solvers find every value to the rounding of the largest. LAPACK can do far better for the small ones:
// down to the rounding of the smallest rows. No residual shows that loss.
//
// So the small values are found again, from the matrix projected on their vectors, whose norm is small. That repeats
// until they are as good as LAPACK's can be. What it cannot remove is of second order: the square of a pass's error,
// over the least value that the pass leaves behind. Where even that is too much, the matrix needs another method.
#pragma once

#include <optional>

#include "lapack/solver.hpp"

namespace liftblas::lapack {

// How unevenly a matrix is scaled, from the sizes of its rows and columns.
struct Grading {
  static Grading of_hermitian(std::span<const double> rows, std::span<const Number> diagonal, bool is_tridiagonal);
  // There are no fewer rows than columns.
  static Grading of_general(std::vector<double> rows, std::vector<double> cols, bool is_bidiagonal);

  // If not, no method's luck with the order of rows and columns matters.
  [[nodiscard]] bool is_uneven() const { return spread > 256 || least_scale == 0; }

  // No error of LAPACK's is likely to be below the rounding of a number of this size.
  double least_scale = 0;
  // The largest row or column over the least that is not zero.
  double spread = 1;
  // Values that are zero because a row or column is.
  Index zeros = 0;
};

// A relative error below this is accepted, whatever LAPACK's is.
double negligible_error(const Solver& solver);

// Whether the spread alone makes it unlikely that the fast solvers' results can be mended.
bool is_beyond_refining(const Solver& solver, const Grading& grading);

// left^H matrix right
DeviceMatrix project(Solver& solver, const DeviceMatrix& left, const Term& matrix, const DeviceMatrix& right);

class SmallValues {
 public:
  // `values` are real and sorted, either way, and all have been found to within `error`. Only those in `wanted` matter.
  SmallValues(const Solver& solver, const Grading& grading, std::span<Number> values, double error, Range wanted);

  // Those that are to be found again. Empty at the end.
  [[nodiscard]] Range next() const { return next_; }
  // Takes them, in their order.
  void replace(std::span<const Number> found, double error);
  // At the end: whether some may still be much worse than LAPACK's.
  [[nodiscard]] bool are_lost() const { return are_lost_; }

 private:
  void plan(Range found, double error);
  [[nodiscard]] Range below(double limit, Range among) const;
  [[nodiscard]] bool has_any_below(double limit) const;

  double epsilon_;
  double negligible_;
  Grading grading_;
  std::span<Number> values_;
  Range wanted_;
  Range next_;
  double lasting_error_ = 0;
  bool are_lost_ = false;
};

}  // namespace liftblas::lapack
