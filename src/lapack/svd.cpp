#include "lapack/svd.hpp"

#include "lapack/convention.hpp"
#include "lapack/sparsity.hpp"
#include "system/shield.hpp"

namespace liftblas::lapack {
namespace {

// A thin matrix's sketch must stay much smaller than the matrix.
Index sketch_width_for(Extent extent) {
  const auto [shorter, longer] = std::minmax(extent.rows, extent.cols);
  return std::clamp<Index>(4 * usual_sketch_width * shorter / longer, 2, usual_sketch_width);
}

// The vectors of the longer side: Q applied to those of the square, and to as many more unit vectors as are wanted.
DeviceMatrix extended(Solver& solver, const Squared& squared, const DeviceMatrix& vectors, Index count) {
  if (!squared.qr) return vectors;
  const DeviceMatrix all = solver.identity(squared.qr->matrix.rows, count);
  solver.copy(vectors, all.top_left(vectors.rows, vectors.cols));
  apply_q(solver, *squared.qr, Side::left, Op::none, all);
  return all;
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
  square = solver.identity(order, order);
  solver.multiply(Side::left, {qr->matrix.top_left(order, order), Uplo::upper}, square);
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
                       limit * std::sqrt(real(order)));
}

Grading Squared::grading(Solver& solver) const {
  const Script::Temporaries temporaries(solver);
  return Grading::of_general(row_sizes(solver, sketch.image),
                             row_sizes(solver, sketch_of(solver, {square, Op::adjoint}).image),
                             has_two_diagonals(solver, input));
}

// How much of a graded matrix survives the slow way depends on how it was reduced, and from which side.
Svd Squared::decompose(Solver& solver, const Grading& grading, double qr_ratio) const {
  const bool lapack_factors = qr && qr->matrix.rows >= static_cast<Index>(qr_ratio * real(square.cols));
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
  return {{Stage{&Kernel::bidiagonal, is_long ? 8 * cube / 3 : 2 * qr_flops, shorter},
           {&Kernel::qr, is_long ? qr_flops : 0, shorter},
           {&Kernel::values, 60 * shorter * shorter, shorter},
           {&Kernel::norm, longer * shorter}},
          {Stage{&Kernel::polar_svd, 20 * cube, shorter},
           longer > shorter ? Stage{&Kernel::qr, qr_flops, shorter} : Stage{},
           {},
           checking(longer, shorter)},
          longer * shorter,
          0,
          longer * shorter + 10 * shorter * shorter};
}

SingularValues::SingularValues(const Arguments& call, int position, char job_u, char job_v, bool uses_qr_iteration)
    : position_of_values_(position + 4),
      job_u_(job_u),
      job_v_(job_v),
      uses_qr_iteration_(uses_qr_iteration),
      a_(call.matrix(position + 2, call.integer(position), call.integer(position + 1))),
      u_(call.matrix(position + 5, is_one_of(job_u, "AS") ? a_.rows : 0, count_for(job_u, a_.rows))),
      vt_(call.matrix(position + 7, is_one_of(job_v, "AS") ? count_for(job_v, a_.cols) : 0, a_.cols)),
      has_valid_outputs_(lapack::is_valid(u_) && lapack::is_valid(vt_)) {
  if (job_u == 'O') u_ = a_.block({{0, a_.rows}, {0, shorter()}});
  if (job_v == 'O') vt_ = a_.block({{0, shorter()}, {0, a_.cols}});
}

bool SingularValues::is_valid() const {
  return is_one_of(job_u_, "ASON") && is_one_of(job_v_, "ASON") && (job_u_ != 'O' || job_v_ != 'O') &&
         lapack::is_valid(a_) && has_valid_outputs_;
}

Effort SingularValues::effort() const {
  return effort_for((job_u_ == 'N' ? 0 : 1) + (job_v_ == 'N' ? 0 : 1),
                    real(whole(u_).area()) + real(whole(vt_).area()));
}

std::optional<Effort> SingularValues::effort_with(bool vectors) const {
  return vectors ? effort_for(2, real(shorter()) * (real(shorter()) + real(longer()))) : effort_for(0, 0);
}

Effort SingularValues::effort_for(double sides, double outputs) const {
  const double n = real(shorter());
  Effort effort = effort_of_svd(real(longer()), n);
  effort.on_cpu[4] = {&Kernel::reflection, 2 * n * outputs, n};
  effort.on_cpu[5] = uses_qr_iteration_ ? Stage{&Kernel::rotations, 4 * sides * n * n * n, n}
                                        : Stage{&Kernel::dividing, 30 * sides * n * n, n};
  if (longer() > shorter()) effort.on_gpu[2] = {&Kernel::reflection, 4 * n * outputs, n};
  effort.down = outputs;
  effort.on_card += (a_.rows < a_.cols ? 2 : 1) * outputs;
  return effort;
}

void SingularValues::run(Solver& solver) const {
  if (job_u_ == 'O' || job_v_ == 'O') solver.keep(a_);
  const DeviceMatrix a = solver.upload(a_);
  verify_transfer(solver, a_, a);
  const Squared squared(solver, a_, a, false);
  if (job_u_ != 'O') solver.expect_output(u_);
  if (job_v_ != 'O') solver.expect_output(vt_);
  const Svd svd = squared.decompose(solver, squared.grading(solver),
                                    uses_qr_iteration_          ? usual_qr_ratio
                                    : is_complex(solver.type()) ? 17.0 / 9
                                                                : 11.0 / 6);

  // The adjoint's left vectors are the matrix's right ones. Those of the longer side are formed if they are wanted, or
  // set the signs of those that are.
  const bool is_wide = squared.is_adjoint;
  const Index longer_count = is_wide ? std::max(vt_.rows, u_.cols) : u_.cols;
  const DeviceMatrix of_longer = longer_count > 0 ? extended(solver, squared, svd.u, longer_count) : svd.u;
  const DeviceMatrix u = is_wide ? svd.v : of_longer, v = is_wide ? of_longer : svd.v;
  const std::vector<Number> of_v = orienting_factors(solver, v);
  std::vector<Number> of_u = u.cols > shorter() ? orienting_factors(solver, u) : of_v;
  of_u.resize(static_cast<std::size_t>(u.cols));
  std::copy_n(of_v.begin(), shorter(), of_u.begin());
  solver.scale(Side::right, of_u, u);
  solver.scale(Side::right, of_v, v);
  const Term right = job_v_ == 'N' ? Term{v} : Term{solver.copy_of(v, Op::adjoint), Op::adjoint};

  const Decomposition found = is_wide ? Decomposition{right, svd.values, {u}} : Decomposition{{u}, svd.values, right};
  require_accuracy(
      error_of(solver, found, longer_count > 0 ? squared.sketch : sketch_of(solver, {squared.square})).has_value());
  if (job_v_ != 'N') commit_verified(solver, vt_, right.matrix);
  if (job_u_ != 'N') commit_verified(solver, u_, u);
  solver.deliver_reals(position_of_values_, svd.values);
}

void SingularValues::stand_in_for_gpu(const Arguments& call, FunctionRef<void()> cpu_lapack) const {
  // A mapping, since a signal handler that jumped out of the heap would leave it locked.
  HostBuffer image;
  if (job_u_ != 'N' && job_v_ == 'N') try {
      const Shield shield;
      image = HostBuffer(a_.rows * sizeof(Number));
    } catch (const std::bad_alloc&) {
      return cpu_lapack();
    }
  auto* const elements = reinterpret_cast<Number*>(image.data());
  if (const QuietArithmetic arithmetic; elements != nullptr) multiply_fixed_vector(call.symbol.type, a_, elements);
  cpu_lapack();
  const QuietArithmetic arithmetic;
  if (call.has_succeeded()) orient_singular_vectors(call.symbol.type, u_, vt_, shorter(), elements);
}

}  // namespace liftblas::lapack
