#include "lapack/eigenpairs.hpp"
#include "lapack/svd.hpp"

namespace liftblas::lapack {
namespace {

// The singular values of a triangle with zeros beside it, in a third of the SVD's time. They come from the eigenvalues
// of R^H R, which squares the condition number. So there are none unless that is small, also beside the order, with
// which LAPACK's own bound grows.
std::vector<Number> values_if_well_conditioned(Solver& solver, const DeviceMatrix& triangle) {
  const double widest = std::min(to_double(triangle.cols), std::sqrt(negligible_error(solver) / solver.epsilon())) / 8;
  const auto is_narrow = [&](std::span<const Number> values) {
    const auto [least, most] = std::ranges::minmax(values, {}, magnitude);
    return magnitude(most) < magnitude(least) * widest;
  };
  // It lies within the singular values.
  if (!is_narrow(solver.fetch_numbers(triangle.diagonal()))) return {};

  const Script::Temporaries temporaries(solver);
  const Term adjoint{triangle, Op::adjoint};
  Sketch sketch = sketch_of(solver, {triangle});
  sketch.image = solver.product(adjoint, sketch.image);
  std::vector<Number> values =
      find_eigenpairs(solver, hermitian(solver.product(adjoint, triangle), Uplo::lower), sketch).values;
  std::ranges::reverse(values);
  for (Number& value : values) value = std::sqrt(std::max(value.real(), 0.0));
  return is_narrow(values) ? values : std::vector<Number>();
}

// The normal equations A^H A X = A^H B, seen from random vectors on both sides, since A and B will be destroyed.
class NormalEquations {
 public:
  NormalEquations(Solver& solver, const DeviceMatrix& a, const DeviceMatrix& b)
      : solver_(solver), mix_(random_columns(solver, b.cols, 1)) {
    constexpr Index width = 2;
    const DeviceMatrix image = sketch_of(solver, {a}, width).image, mixed = solver.product({b}, mix_);
    left_ = solver.product({a, Op::adjoint}, image);
    right_ = solver.product({image, Op::adjoint}, mixed);
    image_length_ = longest_column(solver, image);
    b_length_ = longest_column(solver, mixed);
    limit_ = rounding_limit(solver, std::max(a.rows, a.cols));
  }

  [[nodiscard]] bool is_as_long_as_b(const DeviceMatrix& rotated) const {
    return std::abs(longest_column(solver_, solver_.product({rotated}, mix_)) - b_length_) <= limit_ * b_length_;
  }

  // `norm` is A's, and `cut` the largest of its singular values that were taken for zero.
  [[nodiscard]] bool hold_for(const DeviceMatrix& x, double norm, double cut) const {
    const DeviceMatrix mixed = solver_.product({x}, mix_);
    const double rounding = limit_ * (image_length_ + norm) * (norm * longest_column(solver_, mixed) + b_length_);
    return distance(solver_, solver_.product({left_, Op::adjoint}, mixed), right_) <= rounding + 8 * cut * b_length_;
  }

 private:
  Solver& solver_;
  DeviceMatrix mix_;
  DeviceMatrix left_;
  DeviceMatrix right_;
  double image_length_;
  double b_length_;
  double limit_;
};

class Gelsd final : public Routine {
 public:
  using Routine::Routine;

  [[nodiscard]] bool is_valid() const override { return !std::isnan(rcond_); }

  [[nodiscard]] Effort effort() const override {
    const double n = to_double(std::min(a_.rows, a_.cols)), sides = to_double(whole(b_).area());
    Effort effort = effort_of_svd(to_double(b_.rows), n);
    effort.on_cpu[4] = effort.on_gpu[2] = {&CostModel::reflection, 4 * n * sides, n};
    effort.on_gpu[1] = factoring_qr(to_double(b_.rows), n);
    effort.on_cpu[5] = {&CostModel::norm, sides};
    effort.on_card += 2 * sides + (a_.rows < a_.cols ? to_double(whole(a_).area()) : 0);
    return effort;
  }

  void run(Solver& solver) const override {
    const HostBlock given = call.input(B);
    const DeviceMatrix b = solver.zeros(b_.rows, b_.cols), given_on_card = b.top_left(a_.rows, b.cols);
    solver.upload(given, given_on_card);
    const DeviceMatrix a = solver.upload(a_);
    verify_transfer(solver, given, given_on_card);
    verify_transfer(solver, a_, a);
    const NormalEquations equations(solver, a, given_on_card);
    const Squared squared(solver, a_, a, true);
    // The rows below the solution are left as the part of Q^H B that no solution reaches.
    if (!squared.is_adjoint) {
      apply_q(solver, *squared.qr, Side::left, Op::adjoint, b);
      require_accuracy(equations.is_as_long_as_b(b));
    }

    const Index order = squared.square.rows;
    Svd svd;
    // A square matrix is seldom so well conditioned, and its triangle's diagonal does not tell.
    if (a_.rows != a_.cols) svd.values = values_if_well_conditioned(solver, squared.square);
    if (rank_of(svd.values, solver) < order) {
      const Grading grading = squared.grading(solver);
      svd = squared.decompose(solver, grading, usual_qr_ratio);
      if (keeps_rounding_errors(solver, svd.values, grading)) throw Declined{Reason::singular};
    }
    const Index rank = rank_of(svd.values, solver);
    const DeviceMatrix top = b.top_left(order, b.cols);
    if (rank == order) {
      // Unlike the SVD, this is as accurate in any units of the columns.
      solver.solve(Side::left, {squared.square, Uplo::upper, squared.is_adjoint ? Op::adjoint : Op::none}, top);
    } else {
      apply_pseudoinverse(solver, svd, rank, squared.is_adjoint, top);
    }
    if (squared.is_adjoint) {
      solver.require_safe_range(top);
      apply_q(solver, *squared.qr, Side::left, Op::none, b);
    }
    const double cut = rank < order ? svd.values[rank].real() : 0;
    require_accuracy(equations.hold_for(b.top_left(a_.cols, b.cols), svd.values.front().real(), cut));
    commit_verified(solver, b_, b);
    solver.deliver_numbers(S, svd.values);
    solver.deliver_integer(RANK, rank);
  }

 private:
  [[nodiscard]] Index rank_of(std::span<const Number> values, const Solver& solver) const {
    return count_above(
        values, values.empty() ? 0 : (rcond_ > 0 && rcond_ < 1 ? rcond_ : solver.epsilon()) * values.front().real());
  }

  // A matrix of exactly lower rank has a gap, and then values that are mere rounding. If RCOND lets one of those count,
  // the solution is huge, and whether it does is for the CPU to say.
  [[nodiscard]] bool keeps_rounding_errors(const Solver& solver, std::span<const Number> values,
                                           const Grading& grading) const {
    constexpr double gap = 1000;
    const double rounding = solver.epsilon() * std::min(64 * values.front().real(), gap * grading.least_scale);
    const Index clear = count_above(values, rounding);
    return 0 < clear && clear < rank_of(values, solver) && values[clear - 1].real() > gap * values[clear].real();
  }

  static void apply_pseudoinverse(Solver& solver, const Svd& svd, Index rank, bool is_adjoint, const DeviceMatrix& b) {
    std::vector<Number> reciprocals;
    for (const Number value : std::span(svd.values).first(rank)) reciprocals.emplace_back(1 / value.real());
    const DeviceMatrix weights = solver.product({(is_adjoint ? svd.v : svd.u).top_left(b.rows, rank), Op::adjoint}, b);
    solver.scale(Side::left, reciprocals, weights);
    solver.multiply(Op::none, (is_adjoint ? svd.u : svd.v).top_left(b.rows, rank), Op::none, weights, b);
  }

  HostBlock a_ = call.input(A), b_ = call.output(B);
  double rcond_ = call.real(RCOND);
};

}  // namespace

template <>
void make_routine<row_of("gelsd")>(const Arguments& call, UseRoutine use) {
  use(Gelsd(call));
}

}  // namespace liftblas::lapack
