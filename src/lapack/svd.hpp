// The singular value decomposition on the card.
#pragma once

#include "lapack/reflectors.hpp"
#include "lapack/routine.hpp"
#include "lapack/sketch.hpp"
#include "lapack/small_values.hpp"

namespace liftblas::lapack {

// matrix = u diag(values) v^H
struct Svd {
  std::vector<Number> values;
  DeviceMatrix u;
  DeviceMatrix v;
  double error = 0;  // of any value
};

inline Index count_above(std::span<const Number> values, double limit) {
  return std::ranges::count_if(values, [&](Number value) { return value.real() > limit; });
}

// LAPACK factors a matrix first if one side is so many times the other. gesdd waits a little longer.
inline constexpr double usual_qr_ratio = 1.6;

// A matrix of any shape, reduced to a square one with the same singular values: it or, if wide, its adjoint is Q R.
struct Squared {
  // `matrix` is `input` on the card, and is destroyed. A square one is factored only if `needs_triangle`.
  Squared(Solver& solver, const HostBlock& input, const DeviceMatrix& matrix, bool needs_triangle);
  [[nodiscard]] Grading grading(Solver& solver) const;
  // That of `square`.
  [[nodiscard]] Svd decompose(Solver& solver, const Grading& grading, double qr_ratio) const;

  HostBlock input;
  bool is_adjoint;
  Sketch sketch;  // of what Q R stands for
  std::optional<QrFactors> qr;
  DeviceMatrix square;
};

// To LAPACK's accuracy, also if it is singular or graded; else the call is declined. The matrix stays as it is. The
// vectors are always found, since nothing else can vouch for the values. `is_lapacks` says that LAPACK would reduce
// this very matrix.
Svd decompose_square(Solver& solver, const DeviceMatrix& matrix, const Grading& grading, bool is_lapacks);

// For both sides, from the longer and the shorter size.
Effort effort_of_svd(double longer, double shorter);

}  // namespace liftblas::lapack
