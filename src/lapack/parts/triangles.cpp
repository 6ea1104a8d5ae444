// Cholesky, and solves with a triangle and its inverse.
#include "lapack/parts/parts.hpp"

namespace liftblas::lapack {
namespace {

struct Halves {
  Halves(const HostBlock& triangle, Index order)
      : is_lower(triangle.mask.part == Uplo::lower),
        first(triangle.block({{0, order}, {0, order}})),
        second(triangle.block({{order, triangle.rows}, {order, triangle.rows}})),
        between(
            triangle
                .block(is_lower ? Rect{{order, triangle.rows}, {0, order}} : Rect{{0, order}, {order, triangle.rows}})
                .with({})) {}

  // The side from which each half multiplies the block between them.
  [[nodiscard]] Side side_of_first() const { return is_lower ? Side::right : Side::left; }
  [[nodiscard]] Side side_of_second() const { return is_lower ? Side::left : Side::right; }

  bool is_lower;
  HostBlock first, second, between;
};

bool fits_whole(const Parts& parts, const HostBlock& triangle, double copies) {
  return triangle.rows <= least_panel_width || parts.fits(copies * to_double(whole(triangle).area()));
}

Index first_zero_pivot(const Parts& parts, const HostBlock& triangle) {
  for (Index i = 0; i < triangle.rows && !triangle.mask.skips_diagonal; ++i) {
    if (parts.element(triangle, i, i) == 0.0) return i + 1;
  }
  return 0;
}

// L^H L, or U U^H.
void multiply_by_adjoint(const Parts& parts, const HostBlock& triangle) {
  // The card has no such step.
  if (triangle.rows <= 1024 && fits_whole(parts, triangle, 2)) {
    parts.call(row_of("lauum"), triangle.mask.part, triangle.rows, triangle);
    return;
  }
  const Halves halves(triangle, Parts::half_of(triangle.rows));
  multiply_by_adjoint(parts, halves.first);
  parts.add_gram(halves.is_lower ? Op::adjoint : Op::none, halves.between, halves.first, one);
  parts.multiply(halves.side_of_second(), halves.second, Op::adjoint, halves.between);
  multiply_by_adjoint(parts, halves.second);
}

}  // namespace

Index factor_cholesky(const Parts& parts, const HostBlock& triangle) {
  const Uplo uplo = triangle.mask.part;
  if (fits_whole(parts, triangle, uplo == Uplo::lower ? 1 : 2))
    return parts.call(row_of("potrf"), uplo, triangle.rows, triangle);
  const Halves halves(triangle, Parts::half_of(triangle.rows));
  if (const Index info = factor_cholesky(parts, halves.first); info != 0) return info;
  if (halves.is_lower) parts.solve(Side::right, halves.first, Op::adjoint, halves.between);
  return continue_cholesky(parts, triangle, halves.first.rows);
}

Index continue_cholesky(const Parts& parts, const HostBlock& triangle, Index done) {
  if (done == triangle.rows) return 0;
  const Halves halves(triangle, done);
  if (!halves.is_lower) parts.solve(Side::left, halves.first, Op::adjoint, halves.between);
  parts.add_gram(halves.is_lower ? Op::none : Op::adjoint, halves.between, halves.second, {-1});
  const Index info = factor_cholesky(parts, halves.second);
  return info == 0 ? 0 : info + done;
}

void solve_cholesky(const Parts& parts, const HostBlock& factor, const HostBlock& b) {
  const bool is_lower = factor.mask.part == Uplo::lower;
  for (const bool is_adjoint : {!is_lower, is_lower})
    parts.solve(Side::left, factor, is_adjoint ? Op::adjoint : Op::none, b);
}

Index invert_cholesky(const Parts& parts, const HostBlock& factor) {
  const Index info = invert_triangle(parts, factor);
  if (info == 0) multiply_by_adjoint(parts, factor);
  return info;
}

Index solve_triangle(const Parts& parts, const HostBlock& triangle, Op op, const HostBlock& b) {
  const Index info = first_zero_pivot(parts, triangle);
  if (info == 0) parts.solve(Side::left, triangle, op, b);
  return info;
}

Index invert_triangle(const Parts& parts, const HostBlock& triangle) {
  if (const Index info = first_zero_pivot(parts, triangle); info != 0) return info;
  if (fits_whole(parts, triangle, 2))
    return parts.call(row_of("trtri"), triangle.mask.part, diag_of(triangle.mask), triangle.rows, triangle);
  const Halves halves(triangle, Parts::half_of(triangle.rows));
  parts.solve(halves.side_of_first(), halves.first, Op::none, halves.between, {-1});
  parts.solve(halves.side_of_second(), halves.second, Op::none, halves.between);
  return std::max(invert_triangle(parts, halves.first), invert_triangle(parts, halves.second));
}

}  // namespace liftblas::lapack
