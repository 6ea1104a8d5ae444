#include <cmath>

#include "lapack/factors.hpp"
#include "lapack/reflectors.hpp"

namespace liftblas::lapack {
namespace {

// Whether rounding leaves an exact zero in R, and so what INFO is, is for the CPU to say.
void require_full_rank(Solver& solver, const DeviceMatrix& r) {
  const auto size_of = [](Number element) { return std::abs(element.real()); };
  const auto [least, most] = std::ranges::minmax(solver.fetch_numbers(r.diagonal()), {}, size_of);
  if (size_of(least) <= 4 * solver.epsilon() * size_of(most)) throw Declined{Reason::singular};
}

// The LQ factors of a wide matrix are the adjoint of its adjoint's QR factors, so the card sees only tall ones.
class Gels final : public Routine {
 public:
  using Routine::Routine;

  [[nodiscard]] Effort effort() const override {
    const double length = to_double(b_.rows), rank = to_double(rank_), columns = to_double(b_.cols),
                 moved = length * (rank + columns);
    const Stage qr = factoring_qr(length, rank), apply = reflecting(length, rank, columns),
                solve = solving(rank, columns);
    return Effort{{qr, apply, solve, {&CostModel::norm, moved}},
                  {qr, apply, solve},
                  moved + (is_wide() ? 1.1 : 0.1) * length * rank}
        .of_products();
  }

  void run(Solver& solver) const override {
    const DeviceMatrix b = is_overdetermined() ? solver.scratch(b_.rows, b_.cols) : solver.zeros(b_.rows, b_.cols);
    const DeviceMatrix a = solver.upload(a_), head = b.top_left(rank_, b.cols);
    solver.upload(call.input(B), b);
    const QrFactors qr = factor_qr(solver, is_wide() ? solver.copy_of(a, Op::adjoint) : a);
    const DeviceMatrix r = qr.matrix.top_left(rank_, rank_);
    require_full_rank(solver, r);
    if (is_overdetermined()) apply_q(solver, qr, Side::left, Op::adjoint, b);
    solver.solve(Side::left, {r, Uplo::upper, is_overdetermined() ? Op::none : Op::adjoint}, head);
    if (!is_overdetermined()) apply_q(solver, qr, Side::left, Op::none, b);
    if (is_wide()) solver.copy(qr.matrix, a, Op::adjoint);
    solver.commit(a_, a);
    solver.commit(b_, b);
    if (solver.verifies()) verify(solver, solver.fetch_numbers(qr.tau));
  }

  [[nodiscard]] std::optional<Index> run_in_parts(const Parts& parts) const override {
    return is_wide() || !is_overdetermined() ? std::nullopt : solve_least_squares(parts, a_, b_);
  }

 private:
  [[nodiscard]] bool is_wide() const { return a_.rows < a_.cols; }
  [[nodiscard]] bool is_overdetermined() const { return is_wide() == (call[TRANS] != 'N'); }

  void verify(Solver& solver, std::span<const Number> tau) const {
    Probe probe(solver);
    const Op to_tall = is_wide() ? Op::adjoint : Op::none, to_wide = is_wide() ? Op::none : Op::adjoint;
    const HostBlock triangle = a_.with({is_wide() ? Uplo::lower : Uplo::upper});
    const auto q_times = [&](const Sampled& x, Op op) {
      return is_wide() ? probe.reflect_by_rows(a_, tau, x, op) : probe.reflect(a_, tau, x, op);
    };
    const Sampled x = probe.random(rank_), y = probe.random(b_.cols);
    probe.require_equal(q_times(probe.times(triangle, x, to_tall), Op::none),
                        probe.times(solver.before(A), x, to_tall));
    const Sampled result = probe.times(b_, y), given = probe.times(solver.before(B), y);
    if (is_overdetermined()) {
      // Q^H B is R X above the residual's rows.
      Sampled rotated = probe.times(triangle, result.resized(rank_), to_tall);
      std::copy(result.values.begin() + rank_, result.values.end(), rotated.values.begin() + rank_);
      return probe.require_equal(rotated, q_times(given, Op::adjoint));
    }
    // The shortest solution lies in the span of Q's first columns.
    const Sampled rotated = q_times(result, Op::adjoint);
    probe.require_equal(probe.times(triangle, rotated, to_wide), given);
    probe.require_equal(rotated, rotated.resized(rank_).resized(b_.rows));
  }

  HostBlock a_ = call.output(A), b_ = call.output(B);
  Index rank_ = terms::shorter(call);
};

}  // namespace

template <>
void make_routine<row_of("gels")>(const Arguments& call, UseRoutine use) {
  use(Gels(call));
}

}  // namespace liftblas::lapack
