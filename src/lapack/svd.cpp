#include "lapack/svd.hpp"

#include "lapack/sparsity.hpp"

namespace liftblas::lapack {
namespace {

// A thin matrix's sketch must stay much smaller than the matrix.
Index sketch_width_for(Extent extent) {
  const auto [shorter, longer] = std::minmax(extent.rows, extent.cols);
  return std::clamp<Index>(4 * usual_sketch_width * shorter / longer, 2, usual_sketch_width);
}

}  // namespace

Squared::Squared(Solver& solver, const HostBlock& input, const DeviceMatrix& matrix, bool needs_triangle)
    : input(input),
      is_adjoint(matrix.rows < matrix.cols),
      sketch(sketch_of(solver, {matrix, is_adjoint ? Op::adjoint : Op::none}, sketch_width_for(matrix))),
      square(matrix) {
  if (!needs_triangle && matrix.rows == matrix.cols) return;
  qr = factor_any_qr(solver, is_adjoint ? solver.copy_of(matrix, Op::adjoint) : matrix);
  const Index length = qr->matrix.rows, order = qr->matrix.cols, width = sketch.x.cols;
  square = solver.upper_triangle_of(qr->matrix.top_left(order, order));
  // That does no harm in what is mere rounding even beside the least rows and columns.
  if (may_have_underflowed(solver, *qr) && grading(solver).least_scale < 256 * solver.tiny())
    throw Declined{Reason::unfit_input};

  const Script::Temporaries temporaries(solver);
  const DeviceMatrix rotated = solver.copy_of(sketch.image), expected = solver.product({square}, sketch.x);
  apply_q(solver, *qr, Side::left, Op::adjoint, rotated);
  const double largest_column = largest_row_size(solver, solver.product({square, Op::adjoint}, sketch.x));
  const double limit = rounding_limit(solver, length) * std::max(largest_column, largest_row_size(solver, expected));
  require_accuracy(distance(solver, rotated.top_left(order, width), expected) <= limit &&
                   longest_column(solver, rotated.block({{order, length}, {0, width}})) <=
                       limit * std::sqrt(to_double(order)));
}

Grading Squared::grading(Solver& solver) const {
  const Script::Temporaries temporaries(solver);
  return Grading::of_general(row_sizes(solver, sketch.image),
                             row_sizes(solver, sketch_of(solver, {square, Op::adjoint}).image),
                             has_two_diagonals(solver, input));
}

// How much of a graded matrix survives the slow way depends on how it was reduced, and from which side.
Svd Squared::decompose(Solver& solver, const Grading& grading, double qr_ratio) const {
  const bool lapack_factors = qr && qr->matrix.rows >= static_cast<Index>(qr_ratio * to_double(square.cols));
  const bool starts_from_l = is_adjoint && lapack_factors;
  Svd svd = decompose_square(solver, starts_from_l ? solver.copy_of(square, Op::adjoint) : square, grading,
                             !qr || lapack_factors);
  if (starts_from_l) std::swap(svd.u, svd.v);
  return svd;
}

Effort effort_of_svd(double longer, double shorter) {
  const double cube = shorter * shorter * shorter;
  const double qr_flops = 2 * shorter * shorter * longer - 2 * cube / 3;
  // LAPACK begins with a QR factorisation where that saves work, and we whenever the matrix is not square.
  const bool is_long = longer > 1.7 * shorter;
  return {{Stage{&CostModel::bidiagonal, is_long ? 8 * cube / 3 : 2 * qr_flops, shorter},
           {&CostModel::qr, is_long ? qr_flops : 0, shorter},
           {&CostModel::values, 60 * shorter * shorter, shorter},
           {&CostModel::norm, longer * shorter}},
          {Stage{&CostModel::polar_svd, 20 * cube, shorter},
           longer > shorter ? Stage{&CostModel::qr, qr_flops, shorter} : Stage{},
           {},
           checking(longer, shorter)},
          longer * shorter + 10 * shorter * shorter};
}

}  // namespace liftblas::lapack
