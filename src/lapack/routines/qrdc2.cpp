// R's own QR, for lm, glm and qr. It keeps the columns in their order, but moves one to the end if less than TOL of its
// length is left when its turn comes. Its reflectors are LINPACK's: LAPACK's times their tau.
#include "lapack/reflectors.hpp"
#include "lapack/sketch.hpp"

namespace liftblas::lapack {
namespace {

class Qrdc2 final : public Routine {
 public:
  using Routine::Routine;

  [[nodiscard]] bool is_valid() const override { return !std::isnan(call.real(TOL)); }

  [[nodiscard]] Effort effort() const override {
    const double m = to_double(a_.rows), n = to_double(a_.cols);
    const Stage qr = factoring_qr(m, n);
    // It is all level 1, which runs twice as fast as a solve that watches for overflow.
    return {{{{&CostModel::guarded_sweep, qr.flops / 2, qr.order}}},
            {qr, {&CostModel::sweep, m * n, 2000}},
            n * (1.1 * m + qr.order)};
  }

  // A guess at which columns move is right if the factors in that order bear it out. Each try mends at least the first
  // mistake, and mostly all.
  void run(Solver& solver) const override {
    constexpr int most_tries = 5;
    const DeviceMatrix a = solver.upload(a_);
    const std::vector<Number> lengths = solver.column_lengths(a);
    std::vector<bool> moves(lengths.size());
    for (int tries = 0; tries < most_tries; ++tries) {
      const Script::Temporaries temporaries(solver);
      std::vector<Index> order = in_order(a.cols);
      std::ranges::sort(order, {}, [&](Index col) { return std::pair<bool, Index>(moves[col], col); });
      if (tries > 0) {
        solver.upload(a_, a);
        solver.permute(Side::right, order, a);
      }
      const QrFactors qr = factor_any_qr(solver, a);
      std::vector<double> shares = lengths_in_turn(solver, a, order, moves);
      std::vector<bool> found(moves.size());
      for (std::size_t col = 0; col < shares.size(); ++col)
        found[col] = (shares[col] /= lengths[col] == 0.0 ? 1 : lengths[col].real()) < call.real(TOL);
      // Where a wide matrix falls short of full rank, the columns that had no turn are unlikely to add to it.
      const auto judged = found.begin() + std::ssize(shares);
      std::fill(judged, found.end(), std::count(found.begin(), judged, false) < a.rows);
      if (std::exchange(moves, found) != found) continue;
      require_clear_decisions(solver, shares);
      if (may_have_underflowed(solver, qr)) throw Declined{Reason::unfit_input};
      solver.deliver_integer(RANK, std::min<Index>(std::ranges::count(moves, false), a.rows));
      return deliver(solver, qr, order, lengths);
    }
    throw Declined{Reason::singular};
  }

 private:
  // What is left of each column once those before it that stay are taken out. In a wide matrix the last have no turn.
  static std::vector<double> lengths_in_turn(Solver& solver, const DeviceMatrix& r, std::span<const Index> order,
                                             const std::vector<bool>& moves) {
    const std::vector<Index> positions = inverse_of(order);
    const DeviceMatrix of_moved = solver.zeros(r.cols, 1);
    Index turn = 0, count = 0;
    for (; count < r.cols && turn < r.rows; turn += moves[count++] ? 0 : 1) {
      const Range own{positions[count], positions[count] + 1};
      if (moves[count])
        solver.step(steps::Norms{r.block({Range{turn, r.rows}.before(own.end), own}),
                                 of_moved.block({{count, count + 1}, {0, 1}}).data()});
    }
    const std::vector<std::vector<Number>> fetched = solver.fetch_together({r.diagonal(), of_moved});
    std::vector<double> lengths;
    for (Index col = 0; col < count; ++col)
      lengths.push_back(magnitude(moves[col] ? fetched[1][col] : fetched[0][positions[col]]));
    return lengths;
  }

  // R updates the lengths instead of computing them, so near the tolerance only R can say what it would do.
  void require_clear_decisions(const Solver& solver, std::span<const double> shares) const {
    const double noise = 8 * std::sqrt(to_double(a_.rows)) * solver.epsilon(), tolerance = call.real(TOL);
    for (const double share : shares) {
      if (!(std::max(share, noise) < tolerance / 4 || share > std::max(noise, 4 * tolerance)))
        throw Declined{Reason::singular};
    }
  }

  void deliver(Solver& solver, const QrFactors& qr, std::span<const Index> order,
               std::span<const Number> lengths) const {
    const Index steps = qr.tau.rows, last_row = a_.rows - 1;
    const DeviceMatrix r = solver.upper_triangle_of(qr.matrix.top_left(steps, a_.cols));
    const std::vector<Number> in_r = solver.column_lengths(r);
    for (Index col = 0; col < r.cols; ++col)
      require_accuracy(magnitude(in_r[col] - lengths[order[col]]) <=
                       rounding_limit(solver, a_.rows) * in_r[col].real());
    std::vector<Number> tau = solver.fetch_numbers(qr.tau), signs(tau.size(), 1);
    const std::vector<Number> diagonal = solver.fetch_numbers(r.diagonal());
    // LINPACK also reflects a column that is zero below the diagonal.
    for (Index i = 0; i < std::min(steps, last_row); ++i) {
      if (tau[i] == 0.0 && diagonal[i] != 0.0) std::tie(tau[i], signs[i]) = std::pair(2, -1);
    }
    solver.scale(Side::left, signs, r);
    solver.scale(Side::right, tau, qr.matrix.top_left(a_.rows, steps));
    solver.commit(a_.with(below_diagonal), qr.matrix);
    solver.commit(a_.block(whole(r)).with({Uplo::upper}), r);

    // Columns without a reflector have their remaining lengths instead.
    std::vector<Number> qraux(tau.begin(), tau.begin() + std::min(steps, last_row));
    if (last_row < a_.cols) {
      for (const Number element : solver.fetch_numbers(r.block({{last_row, a_.rows}, {last_row, a_.cols}})))
        qraux.emplace_back(magnitude(element));
    }
    solver.deliver_numbers(TAU, qraux);
    const std::vector<Index> names = solver.read_integers(JPVT);
    std::vector<Index> pivots;
    for (const Index source : order) pivots.push_back(names[source]);
    solver.deliver_integers(JPVT, pivots);
    if (!solver.verifies()) return;
    Probe probe(solver);
    const Sampled x = probe.random(a_.cols);
    probe.require_equal(probe.reflect_as_linpack(a_, tau, probe.times(a_.with({Uplo::upper}), x.permuted(order))),
                        probe.times(solver.before(A), x));
  }

  HostBlock a_ = call.output(A);
};

}  // namespace

template <>
void make_routine<row_of("qrdc2")>(const Arguments& call, UseRoutine use) {
  use(Qrdc2(call));
}

}  // namespace liftblas::lapack
