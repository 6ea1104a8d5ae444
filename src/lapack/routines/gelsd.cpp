#include <numeric>

#include "lapack/invariants.hpp"
#include "lapack/svd.hpp"

namespace liftblas::lapack {
namespace {

// M, N, NRHS, A, LDA, B, LDB, S, RCOND, RANK, WORK, LWORK, [RWORK], IWORK, INFO
class Gelsd final : public Routine {
 public:
  explicit Gelsd(const Arguments& call)
      : a_(call.matrix(4, call.integer(1), call.integer(2))),
        b_(call.matrix(6, std::max(a_.rows, a_.cols), call.integer(3))),
        rcond_(call.real(9)) {}

  [[nodiscard]] bool is_valid() const override {
    return lapack::is_valid(a_) && lapack::is_valid(b_) && !std::isnan(rcond_);
  }
  // It depends on a block size that is the library's own.
  [[nodiscard]] bool has_ample_workspace() const override { return false; }
  [[nodiscard]] bool has_work() const override { return !whole(a_).empty() && b_.cols > 0; }
  [[nodiscard]] bool is_trusted() const override { return is_checked_svd(a_); }

  [[nodiscard]] Effort effort() const override {
    const double n = real(std::min(a_.rows, a_.cols)), sides = real(whole(b_).area());
    Effort effort = effort_of_svd(real(b_.rows), n);
    effort.on_cpu[4] = effort.on_gpu[2] = {&Kernel::reflection, 4 * n * sides, n};
    effort.on_cpu[5] = {&Kernel::norm, sides};
    effort.up += sides;
    effort.down = sides;
    effort.on_card += 2 * sides + (a_.rows < a_.cols ? real(whole(a_).area()) : 0);
    return effort;
  }

  void run(Solver& solver) const override {
    const HostBlock given = rows_of(b_, a_.rows);
    const HostBlock before = solver.keep(given);
    const DeviceMatrix b = solver.zeros(b_.rows, b_.cols);
    solver.upload(given, b.top_left(a_.rows, b.cols));
    const Squared squared(solver, solver.upload(a_));
    // The rows below the solution are left as the part of Q^H B that no solution reaches.
    if (squared.qr && !squared.is_adjoint) apply_q(solver, *squared.qr, Side::left, Op::adjoint, b);
    const Index order = squared.square.rows;
    const DeviceMatrix top = b.top_left(order, b.cols);
    std::vector<Number> values =
        squared.qr ? values_if_well_conditioned(solver, squared.square) : std::vector<Number>();
    if (rank_of(values, solver) == order) {
      solver.solve(Side::left, {squared.square, Uplo::upper, squared.is_adjoint ? Op::adjoint : Op::none}, top);
    } else {
      values = solve_by_svd(solver, squared, top);
    }
    const Index rank = rank_of(values, solver);
    if (squared.qr && squared.is_adjoint) {
      solver.require_tame(top);
      apply_q(solver, *squared.qr, Side::left, Op::none, b);
    }
    solver.commit(b_, b);
    solver.deliver_reals(8, values);
    solver.deliver_integer(10, rank);
    if (!solver.verifies()) return;

    Probe probe(solver);
    require_same_squares(probe, values, probe.times(a_, ones(a_.cols)));
    // The normal equations hold only if what was cut off is rounding.
    if (rank < order && values[rank].real() > 8 * solver.epsilon() * values.front().real()) return;
    const Sampled x = probe.random(b_.cols);
    const double norm = values.front().real();
    const Sampled residual =
        probe.times(a_, probe.times(rows_of(b_, a_.cols), x)).minus(probe.times(before, x)).divided_by(norm);
    Sampled gradient = probe.times(a_, residual, Op::adjoint);
    // The residual's rounding may lie along A's largest singular vector.
    std::ranges::fill(gradient.squares,
                      norm * norm * std::reduce(residual.squares.begin(), residual.squares.end()) / real(a_.cols));
    probe.require_equal(gradient, Sampled{}.resized(a_.cols));
  }

 private:
  [[nodiscard]] Index rank_of(std::span<const Number> values, const Solver& solver) const {
    const double share = rcond_ > 0 && rcond_ < 1 ? rcond_ : solver.epsilon();
    return std::ranges::count_if(values, [&](Number value) { return value.real() > share * values.front().real(); });
  }

  // Returns the singular values.
  std::vector<Number> solve_by_svd(Solver& solver, const Squared& squared, const DeviceMatrix& b) const {
    const Svd svd = decompose_square(solver, squared.square, true);
    const Index rank = rank_of(svd.values, solver);
    std::vector<Number> reciprocals;
    for (const Number value : std::span(svd.values).first(rank)) reciprocals.emplace_back(1 / value.real());
    const DeviceMatrix weights = solver.scratch(rank, b.cols);
    solver.multiply(Op::adjoint, (squared.is_adjoint ? svd.v : svd.u).top_left(b.rows, rank), Op::none, b, weights);
    solver.scale(Side::left, reciprocals, weights);
    solver.multiply(Op::none, (squared.is_adjoint ? svd.u : svd.v).top_left(b.rows, rank), Op::none, weights, b);
    return svd.values;
  }

  static HostBlock rows_of(const HostBlock& matrix, Index count) {
    return matrix.block({{0, count}, {0, matrix.cols}});
  }

  HostBlock a_;
  HostBlock b_;
  double rcond_;
};

}  // namespace

constinit const RoutineMaker gelsd = maker<Gelsd>;

}  // namespace liftblas::lapack
