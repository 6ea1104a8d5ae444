// There are three ways to an SVD on the card, and each result is checked.
//
// The card's fast one goes by the polar decomposition. It adds a multiple of the identity to a matrix that is nearly
// singular, and then its small values are wrong. So such a matrix takes a polar decomposition of our own, which is
// nearly as fast. The card's slow one, six times slower, is LAPACK's method, for small values that the others cannot
// reach.
#include <numeric>

#include "lapack/eigenpairs.hpp"
#include "lapack/polar.hpp"
#include "lapack/svd.hpp"

namespace liftblas::lapack {
namespace {

// The fast way writes between the columns of its vectors, so they cannot be part of a larger matrix.
Svd room_for(Solver& solver, Index order) { return {{}, solver.scratch(order, order), solver.scratch(order, order)}; }

// A square matrix, which stays as it is, and the ways to its SVD.
class SquareProblem {
 public:
  SquareProblem(Solver& solver, const DeviceMatrix& matrix)
      : solver_(solver), matrix_(matrix), sketch_(sketch_of(solver, {matrix})) {
    const std::vector<double> rows = row_sizes(solver, sketch_.image);
    require_accuracy(std::isfinite(std::ranges::max(rows)));
    unit_ = power_of_two_below(std::ranges::max(rows));
    const double squares = std::transform_reduce(rows.begin(), rows.end(), 0.0, std::plus(),
                                                 [&](double row) { return square(row / unit_); });
    norm_bound_ = 4 * unit_ * std::sqrt(squares);
  }

  // The rounding of a number of size `scale` may be neglected. Without one, even a perturbation that passes for
  // rounding could raise the rank.
  bool solve_quickly(Svd& svd, double scale = 0) const {
    const bool is_perturbed = run<steps::Gesvdp>(svd.v, svd) > solver_.epsilon() * scale / 16;
    if (!is_perturbed && passes(svd, scale)) return true;
    solver_.note_redone(is_perturbed ? Reason::singular : Reason::inaccurate);
    solve_by_own_polar(svd);
    if (passes(svd, scale)) return true;
    solver_.note_redone(Reason::inaccurate);
    return false;
  }

  void solve_slowly(Svd& svd) const {
    const Script::Temporaries temporaries(solver_);
    const DeviceMatrix adjoint_of_v = solver_.scratch(matrix_.cols, matrix_.cols);
    run<steps::Gesvd>(adjoint_of_v, svd);
    require_accuracy(!svd.values.empty());
    solver_.copy(adjoint_of_v, svd.v, Op::adjoint);
    require_accuracy(passes(svd, 0));
  }

 private:
  bool passes(Svd& svd, double norm) const {
    const std::optional<double> error = error_of(solver_, {{svd.u}, svd.values, {svd.v}}, sketch_, norm);
    svd.error = error.value_or(0);
    return error.has_value();
  }

  // Leaves no values if it fails. Returns the perturbation.
  template <class Step>
  double run(const DeviceMatrix& right_vectors, Svd& svd) const {
    const Script::Temporaries temporaries(solver_);
    const DeviceMatrix values = solver_.scratch(matrix_.cols, 1, real_type(solver_.type())),
                       scaled = solver_.scratch(matrix_.rows, matrix_.cols);
    solver_.copy(matrix_, scaled, Op::none, 1 / unit_);
    const liftblas_step_outcome outcome = solver_.step(Step{steps::Gesvd{scaled, values.data(), svd.u, right_vectors}});
    svd.values = outcome.info == 0 ? fetch_sorted(solver_, values, unit_) : std::vector<Number>();
    std::ranges::reverse(svd.values);
    for (Number& value : svd.values) value = std::max(value.real(), 0.0);
    return outcome.perturbation * unit_;
  }

  // H has the right vectors. Times the matrix they are the left ones, but for lengths that may be mere rounding. A QR
  // factorisation makes even those orthogonal, if the large ones come first.
  void solve_by_own_polar(Svd& svd) const {
    const Script::Temporaries temporaries(solver_);
    // The iteration is stable only if the large columns come first, which the rough vectors see to.
    const DeviceMatrix rough =
        is_orthonormal(solver_, {svd.v}) ? solver_.copy_of(svd.v) : solver_.identity(matrix_.cols, matrix_.cols);
    const DeviceMatrix rotated = svd.v, negated_h = svd.u;
    solver_.multiply(Op::none, matrix_, Op::none, rough, rotated);
    {
      const Script::Temporaries for_polar(solver_);
      solver_.multiply(Op::adjoint, polar_factor(solver_, rotated, norm_bound_), Op::none, rotated, negated_h, {-1});
    }
    const Term h = hermitian(negated_h, Uplo::lower);
    const Eigenpairs pairs = find_eigenpairs(solver_, h, sketch_of(solver_, h));
    solver_.multiply(Op::none, rough, Op::none, pairs.vectors, svd.v);
    solver_.multiply(Op::none, matrix_, Op::none, svd.v, svd.u, {1 / unit_});
    add_jitter(solver_, svd.u.diagonal());
    const QrFactors qr = factor_any_qr(solver_, svd.u);
    std::vector<Number> signs = solver_.fetch_numbers(svd.u.diagonal());
    std::ranges::transform(signs, signs.begin(), direction_of);
    form_q(solver_, qr);
    solver_.scale(Side::right, signs, svd.u);
    svd.values.clear();
    for (const Number value : pairs.values) svd.values.emplace_back(std::max(-value.real(), 0.0));
  }

  Solver& solver_;
  DeviceMatrix matrix_;
  Sketch sketch_;
  double unit_;
  double norm_bound_;
};

// Fails if the small values are beyond reach.
bool refine(Solver& solver, const DeviceMatrix& matrix, const Grading& grading, Svd& svd) {
  const Range all{0, matrix.cols};
  SmallValues small(solver, grading, svd.values, svd.error, all);
  while (!small.next().empty()) {
    const Script::Temporaries temporaries(solver);
    const DeviceMatrix u = svd.u.block({all, small.next()}), v = svd.v.block({all, small.next()});
    const SquareProblem projected(solver, project(solver, u, {matrix}, v));
    Svd inner = room_for(solver, u.cols);
    if (!projected.solve_quickly(inner, grading.least_scale)) projected.solve_slowly(inner);
    solver.copy(solver.product({u}, inner.u), u);
    solver.copy(solver.product({v}, inner.v), v);
    small.replace(inner.values, inner.error);
  }
  if (small.are_lost()) solver.note_redone(Reason::graded);
  return !small.are_lost();
}

// Whether each value agrees with its vectors' Rayleigh quotient, whose error is of second order. If not, what the
// rounding of the large rows has left of it is a matter of luck, and LAPACK's may be far better.
bool keeps_small_values(Solver& solver, const DeviceMatrix& matrix, const Grading& grading, const Svd& svd) {
  const Script::Temporaries temporaries(solver);
  const std::vector<Number> quotients = solver.fetch_numbers(project(solver, svd.u, {matrix}, svd.v).diagonal());
  for (Index i = 0; i < matrix.cols - grading.zeros; ++i) {
    if (magnitude(quotients[i] - svd.values[i]) > negligible_error(solver) / 2 * svd.values[i].real()) return false;
  }
  return true;
}

}  // namespace

Svd decompose_square(Solver& solver, const DeviceMatrix& matrix, const Grading& grading, bool is_lapacks) {
  // The card takes norms without scaling.
  if (grading.spread > solver.huge()) throw Declined{Reason::graded};
  Svd svd = room_for(solver, matrix.cols);
  const Script::Temporaries temporaries(solver);
  const SquareProblem problem(solver, matrix);
  if (is_beyond_refining(solver, grading)) {
    solver.note_redone(Reason::graded);
  } else if (problem.solve_quickly(svd) && refine(solver, matrix, grading, svd)) {
    return svd;
  }
  if (grading.is_uneven() && !is_lapacks) throw Declined{Reason::graded};
  problem.solve_slowly(svd);
  if (grading.is_uneven() && !keeps_small_values(solver, matrix, grading, svd)) throw Declined{Reason::graded};
  return svd;
}

}  // namespace liftblas::lapack
