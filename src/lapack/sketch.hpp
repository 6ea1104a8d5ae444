// The checks that every spectral result gets on the card. They multiply by a few random columns, and so take O(n^2).
#pragma once

#include <optional>

#include "lapack/cost.hpp"
#include "lapack/solver.hpp"

namespace liftblas::lapack {

inline constexpr Index usual_sketch_width = 16;

// The same on every call, and not to be changed. The elements are about 1 in size, so a row of a product is about as
// large as that row's norm.
DeviceMatrix random_columns(Solver& solver, Index rows, Index cols = usual_sketch_width);
Number random_element(Index row, Index col);

// What is remembered of a matrix that a solver may destroy.
struct Sketch {
  DeviceMatrix x;      // random_columns()
  DeviceMatrix image;  // the matrix times x
};

Sketch sketch_of(Solver& solver, const Term& matrix, Index width = usual_sketch_width);

using Elements = FunctionRef<Number(Index row, Index col)>;

// The typical size of each row's elements, less those of `other`. Infinite where they are not finite.
std::vector<double> row_sizes(Solver& solver, const DeviceMatrix& columns, Elements other);
std::vector<double> row_sizes(Solver& solver, const DeviceMatrix& columns);
double largest_row_size(Solver& solver, const DeviceMatrix& columns);
// The largest size of a row of their difference.
double distance(Solver& solver, const DeviceMatrix& columns, const DeviceMatrix& other);

// The solver's, for a result that must be finite.
double longest_column(Solver& solver, const DeviceMatrix& columns);

// What rounding can make of a residual's row, in a matrix of norm 1 whose longer side is `length`.
double rounding_limit(const Solver& solver, Index length);

bool is_orthonormal(Solver& solver, const Term& vectors);

// Real values times `unit`, ascending; none if one is not finite. The card leaves some that are equal to rounding out
// of order. Their vectors need not follow, and any other disorder then shows in the residual.
std::vector<Number> fetch_sorted(Solver& solver, const DeviceMatrix& values, double unit);

// left diag(values) right^H. The vectors beyond the values' count belong to none.
struct Decomposition {
  Term left;
  std::span<const Number> values;
  Term right;
};

// How far its values may be from those of the sketched matrix. Fails unless the vectors are orthonormal and the
// residual is rounding: of the largest value, or of `norm` if that is larger.
std::optional<double> error_of(Solver& solver, const Decomposition& found, const Sketch& sketch, double norm = 0);

// Declines the call as inaccurate unless it holds.
void require_accuracy(bool holds);

// The time of all checks of one call.
Stage checking(double rows, double cols);

}  // namespace liftblas::lapack
