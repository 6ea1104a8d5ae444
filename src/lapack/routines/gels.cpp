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

// TRANS, M, N, NRHS, A, LDA, B, LDB, WORK, LWORK, INFO
// The LQ factors of a wide matrix are the adjoint of its adjoint's QR factors, so the card sees only tall ones.
class Gels final : public Routine {
 public:
  explicit Gels(const Arguments& call)
      : type_(call.symbol.type),
        trans_(call.letter(1)),
        a_(call.matrix(5, call.integer(2), call.integer(3))),
        b_(call.matrix(7, std::max(a_.rows, a_.cols), call.integer(4))),
        rank_(std::min(a_.rows, a_.cols)),
        workspace_(call.integer(10)) {}

  [[nodiscard]] bool is_valid() const override {
    return is_one_of(trans_, is_complex(type_) ? "NC" : "NT") && lapack::is_valid(a_) && lapack::is_valid(b_) &&
           workspace_ >= 1 && workspace_ - rank_ >= std::max(rank_, b_.cols);
  }
  [[nodiscard]] bool has_work() const override { return rank_ > 0 && b_.cols > 0; }

  [[nodiscard]] Effort effort() const override {
    const double length = real(b_.rows), rank = real(rank_), columns = real(b_.cols), moved = length * (rank + columns);
    const Stage qr = factoring_qr(length, rank), apply = reflecting(length, rank, columns),
                solve = solving(rank, columns);
    return {{qr, apply, solve, {&Kernel::norm, moved}},
            {qr, apply, solve},
            moved,
            moved,
            moved + (is_wide() ? 1.1 : 0.1) * length * rank};
  }

  void run(Solver& solver) const override {
    const HostBlock given = b_.block({{0, is_overdetermined() ? b_.rows : rank_}, {0, b_.cols}});
    const HostBlock a_before = solver.keep(a_), b_before = solver.keep(given);
    const DeviceMatrix b = is_overdetermined() ? solver.scratch(b_.rows, b_.cols) : solver.zeros(b_.rows, b_.cols);
    const DeviceMatrix a = solver.upload(a_), head = b.top_left(rank_, b.cols);
    solver.upload(given, b);
    const QrFactors qr = factor_qr(solver, is_wide() ? solver.copy_of(a, Op::adjoint) : a);
    const DeviceMatrix r = qr.matrix.top_left(rank_, rank_);
    require_full_rank(solver, r);
    if (is_overdetermined()) apply_q(solver, qr, Side::left, Op::adjoint, b);
    solver.solve(Side::left, {r, Uplo::upper, is_overdetermined() ? Op::none : Op::adjoint}, head);
    if (!is_overdetermined()) apply_q(solver, qr, Side::left, Op::none, b);
    if (is_wide()) solver.copy(qr.matrix, a, Op::adjoint);
    solver.commit(a_, a);
    solver.commit(b_, b);
    if (solver.verifies()) verify(solver, solver.fetch_numbers(qr.tau), a_before, b_before);
  }

 private:
  [[nodiscard]] bool is_wide() const { return a_.rows < a_.cols; }
  [[nodiscard]] bool is_overdetermined() const { return is_wide() == (trans_ != 'N'); }

  void verify(Solver& solver, std::span<const Number> tau, const HostBlock& a_before, const HostBlock& b_before) const {
    Probe probe(solver);
    const Op to_tall = is_wide() ? Op::adjoint : Op::none, to_wide = is_wide() ? Op::none : Op::adjoint;
    const HostBlock triangle = a_.with({is_wide() ? Uplo::lower : Uplo::upper});
    const auto q_times = [&](const Sampled& x, Op op) {
      return is_wide() ? probe.reflect_by_rows(a_, tau, x, op) : probe.reflect(a_, tau, x, op);
    };
    const Sampled x = probe.random(rank_), y = probe.random(b_.cols);
    probe.require_equal(q_times(probe.times(triangle, x, to_tall), Op::none), probe.times(a_before, x, to_tall));
    const Sampled result = probe.times(b_, y), given = probe.times(b_before, y);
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

  Type type_;
  char trans_;
  HostBlock a_;
  HostBlock b_;
  Index rank_;
  Index workspace_;
};

}  // namespace

constinit const RoutineMaker gels = maker<Gels>;

}  // namespace liftblas::lapack
