#include "lapack/svd.hpp"

#include "lapack/invariants.hpp"

namespace liftblas::lapack {
namespace {

constexpr Index largest_checked_svd = 4096;
constexpr Index largest_checked_area = 100'000'000;

// The vectors of the longer side: Q applied to those of the square, and to as many more unit vectors as are wanted.
DeviceMatrix extended(Solver& solver, const Squared& squared, const DeviceMatrix& vectors, Index count) {
  if (!squared.qr) return vectors;
  const DeviceMatrix all = solver.identity(squared.qr->matrix.rows, count);
  solver.copy(vectors, all.top_left(vectors.rows, vectors.cols));
  apply_q(solver, *squared.qr, Side::left, Op::none, all);
  return all;
}

}  // namespace

Squared::Squared(Solver& solver, const DeviceMatrix& matrix) : is_adjoint(matrix.rows < matrix.cols), square(matrix) {
  if (matrix.rows == matrix.cols) return;
  qr = factor_qr(solver, is_adjoint ? solver.copy_of(matrix, Op::adjoint) : matrix);
  const Index order = qr->matrix.cols;
  square = solver.identity(order, order);
  solver.multiply(Side::left, {qr->matrix.top_left(order, order), Uplo::upper}, square);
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
           longer > shorter ? Stage{&Kernel::qr, qr_flops, shorter} : Stage{}},
          longer * shorter,
          0,
          longer * shorter + 9 * shorter * shorter};
}

bool is_checked_svd(Extent extent) {
  return std::min(extent.rows, extent.cols) <= largest_checked_svd && whole(extent).area() <= largest_checked_area;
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
  const double n = real(shorter()), outputs = real(whole(u_).area()) + real(whole(vt_).area());
  const double sides = (job_u_ == 'N' ? 0 : 1) + (job_v_ == 'N' ? 0 : 1);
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
  const HostBlock before = job_u_ == 'O' || job_v_ == 'O' ? solver.keep(a_) : a_;
  const Squared squared(solver, solver.upload(a_));
  if (job_u_ != 'O') solver.expect_output(u_);
  if (job_v_ != 'O') solver.expect_output(vt_);
  const Svd svd = decompose_square(solver, squared.square, job_u_ != 'N' || job_v_ != 'N');
  // The adjoint's left vectors are the matrix's right ones.
  DeviceMatrix u = svd.v;
  DeviceMatrix v = svd.v;
  if (!squared.is_adjoint && job_u_ != 'N') u = extended(solver, squared, svd.u, u_.cols);
  if (squared.is_adjoint && job_v_ != 'N') v = extended(solver, squared, svd.u, vt_.rows);
  if (job_v_ != 'N') solver.commit(vt_, solver.copy_of(v, Op::adjoint));
  if (job_u_ != 'N') solver.commit(u_, u);
  solver.deliver_reals(position_of_values_, svd.values);
  if (!solver.verifies()) return;
  Probe probe(solver);
  check(probe, before, svd.values);
}

void SingularValues::check(Probe& probe, const HostBlock& a, std::span<const Number> values) const {
  require_same_squares(probe, values, probe.times(a, ones(a.cols)));
  const Sampled x = probe.random(shorter()).divided_by(values.front().real());
  const Sampled stretched = x.scaled(values);
  const auto left = [&](const Sampled& y) { return probe.times(u_, y.resized(u_.cols)); };
  const auto right = [&](const Sampled& y) { return probe.times(vt_, y.resized(vt_.rows), Op::adjoint); };
  if (job_u_ != 'N') probe.require_orthonormal_columns(u_);
  if (job_v_ != 'N') {
    const Sampled y = probe.random(vt_.rows);
    probe.require_equal(probe.times(vt_, right(y)), y);
  }
  if (job_u_ != 'N' && job_v_ != 'N') {
    probe.require_equal(probe.times(a, right(x)), left(stretched));
  } else if (job_u_ != 'N') {
    probe.require_equal(probe.times(a, probe.times(a, left(x), Op::adjoint)), left(stretched.scaled(values)));
  } else if (job_v_ != 'N') {
    probe.require_equal(probe.times(a, probe.times(a, right(x)), Op::adjoint), right(stretched.scaled(values)));
  }
}

}  // namespace liftblas::lapack
