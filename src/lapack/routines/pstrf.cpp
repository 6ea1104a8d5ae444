// Cholesky with complete pivoting, panel by panel. Beyond the rank it leaves the Schur complement.
#include <numeric>

#include "lapack/own_call.hpp"
#include "lapack/routine.hpp"

namespace liftblas::lapack {
namespace {

constexpr Index panel_width = 128;

// The factorisation so far.
class PivotedCholesky {
 public:
  // A negative `tolerance` stands for LAPACK's own.
  PivotedCholesky(Solver& solver, const DeviceMatrix& whole, double tolerance)
      : solver_(solver), a_(whole), diagonal_(solver.fetch_numbers(whole.diagonal())), order_(diagonal_.size()) {
    std::iota(order_.begin(), order_.end(), 0);
    const double largest = std::ranges::max(diagonal_, {}, [](Number value) { return value.real(); }).real();
    stop_ = tolerance < 0 ? to_double(a_.rows) * solver.epsilon() * largest : tolerance;
    // LAPACK takes any positive first pivot.
    if (largest <= std::max(stop_, 0.0)) throw Declined{Reason::singular};
    while (rank_ < a_.rows && add_panel()) continue;
  }

  [[nodiscard]] Index rank() const { return rank_; }
  // The row of the input at each position.
  [[nodiscard]] const std::vector<Index>& order() const { return order_; }

 private:
  struct Panel {
    DeviceMatrix columns;
    std::vector<Number> pivots;
    std::vector<Index> sources;  // the row at each position
  };

  [[nodiscard]] Panel factor_panel(const DeviceMatrix& rest, Index width) const {
    Panel panel{solver_.scratch(rest.rows, width), {}, std::vector<Index>(rest.rows, -1)};
    const Script::Temporaries temporaries(solver_);
    const DeviceMatrix pivots = solver_.scratch(width, 1, real_type(a_.type)),
                       remaining = solver_.scratch(2 * rest.rows, 1, real_type(a_.type)),
                       on_card = solver_.scratch_indices(2 * rest.rows);
    solver_.step(steps::Pstf2{rest, panel.columns, pivots.data(), remaining.data(), on_card.data()});
    std::vector<Index> positions(panel.sources.size());
    panel.pivots = solver_.fetch_any_numbers(pivots, {on_card.top_left(rest.rows, 1), positions.data()});
    for (Index row = 0; row < rest.rows; ++row) {
      const Index position = positions[row];
      if (position < 0 || position >= rest.rows || panel.sources[position] >= 0) throw Declined{Reason::inaccurate};
      panel.sources[position] = row;
    }
    return panel;
  }

  // Where rounding could decide the rank, that is for the CPU to say.
  [[nodiscard]] Index count_above_stop(const Panel& panel) const {
    const auto size_of = [&](Index row) { return rough_magnitude(diagonal_[order_[rank_ + row]]); };
    Index count = 0;
    for (const Number pivot : panel.pivots) {
      const bool stops = pivot.real() <= stop_;
      const std::span rivals = std::span(panel.sources).subspan(count, stops ? std::dynamic_extent : 1);
      const double size = size_of(std::ranges::max(rivals, {}, size_of));
      if (!(std::abs(pivot.real() - stop_) > 2 * std::sqrt(to_double(rank_ + count + 16)) * solver_.epsilon() * size))
        throw Declined{Reason::singular};
      if (stops) break;
      ++count;
    }
    return count;
  }

  // False if it has met the rank.
  bool add_panel() {
    const Script::Temporaries temporaries(solver_);
    const Range open{rank_, a_.rows};
    const DeviceMatrix rest = a_.block({open, open});
    Panel panel = factor_panel(rest, std::min(panel_width, rest.rows));
    const Index width = count_above_stop(panel);
    if (width == 0) return false;
    const bool is_whole = width == panel.columns.cols;
    if (!is_whole) panel = factor_panel(rest, width);

    solver_.permute(Side::right, panel.sources, rest);
    solver_.copy(panel.columns, rest.top_left(rest.rows, width));
    solver_.permute(Side::left, panel.sources, a_.block({open, {0, a_.cols}}));
    const Range later = open.from(rank_ + width);
    const DeviceMatrix below = a_.block({later, {rank_, later.begin}});
    solver_.multiply(Op::none, below, Op::adjoint, below, a_.block({later, later}), {-1}, one);
    for (Index& source : panel.sources) source = order_[rank_ + source];
    std::ranges::copy(panel.sources, order_.begin() + rank_);
    rank_ += width;
    return is_whole;
  }

  Solver& solver_;
  DeviceMatrix a_;
  std::vector<Number> diagonal_;
  std::vector<Index> order_;
  double stop_;
  Index rank_ = 0;
};

class Pstrf final : public Routine {
 public:
  using Routine::Routine;

  [[nodiscard]] bool is_valid() const override { return !std::isnan(call.real(TOL)); }

  [[nodiscard]] Effort effort() const override {
    // Finding a pivot takes the card as long as so many steps of a product, and the CPU this many sweeps of a column.
    constexpr double steps_a_pivot = 24, sweeps_a_pivot = 64;
    const double n = to_double(call[N]), cube = n * n * n;
    return {{Stage{&CostModel::cholesky, cube / 3, n}, {&CostModel::guarded_sweep, sweeps_a_pivot * n * n, n}},
            {{{&CostModel::product, 2 * cube, steps_a_pivot * n}}},
            n * (n + 2 * panel_width)};
  }

  void run(Solver& solver) const override {
    if (seems_of_low_rank(solver)) throw Declined{Reason::cpu_faster};
    const DeviceMatrix a = solver.upload(A);
    solver.step(steps::Mirror{a_.mask.part, a});
    const PivotedCholesky factors(solver, a, call.real(TOL));
    solver.step(steps::Mirror{Uplo::lower, a});
    solver.commit(A, a);
    std::vector<Index> pivots = factors.order();
    for (Index& pivot : pivots) ++pivot;
    solver.deliver_integers(JPVT, pivots);
    solver.deliver_integer(RANK, factors.rank());
    solver.deliver_integer(INFO, factors.rank() < a.rows ? 1 : 0);
    if (solver.verifies()) verify(solver, factors);
  }

 private:
  // The CPU is done with a low rank before the matrix has crossed the bus. No submatrix has a higher one.
  bool seems_of_low_rank(Solver& solver) const {
    constexpr Index order = 160, least_rank = 128;
    const Index stride = a_.rows / order;
    if (stride < 2) return false;
    Arguments shape(call.symbol(), std::array{order}, std::string{call.letter(UPLO)});
    shape.values[TOL] = call[TOL];
    const OwnCall sample(shape, call.is_ilp64());
    const HostBlock part = sample.arguments().input(A);
    solver.run().for_each(4, [&](std::size_t piece) {
      for (auto col = static_cast<Index>(piece); col < order; col += 4) {
        const Range rows = part.mask.rows_in({{0, order}, {col, col + 1}});
        for (Index row = rows.begin; row < rows.end; ++row)
          std::memcpy(part.at(row, col), a_.at(row * stride, col * stride), static_cast<std::size_t>(a_.element_size));
      }
    });
    return solver.run_on_cpu(sample.arguments()) && sample.arguments().stored_integer(RANK) < least_rank;
  }

  // P^T A P is L L^H plus the Schur complement.
  void verify(Solver& solver, const PivotedCholesky& factors) const {
    Probe probe(solver);
    const bool is_lower = a_.mask.part == Uplo::lower;
    const Range all{0, a_.rows}, head{0, factors.rank()}, tail = all.from(head.end);
    const auto part_of = [&](const Sampled& vector, Range positions) {
      Sampled part;
      for (const Index row : std::span(factors.order()).subspan(positions.begin, positions.size())) {
        part.values.push_back(vector.values[row]);
        part.squares.push_back(vector.squares[row]);
      }
      return part;
    };
    const HostBlock factor = a_.block(is_lower ? Rect{all, head} : Rect{head, all});
    const Sampled x = probe.random(a_.rows),
                  inner = probe.times(factor, part_of(x, all), is_lower ? Op::adjoint : Op::none);
    Sampled rest = tail.empty() ? Sampled() : probe.hermitian_times(a_.block({tail, tail}), part_of(x, tail));
    rest.values.insert(rest.values.begin(), head.size(), 0);
    rest.squares.insert(rest.squares.begin(), head.size(), 0);
    probe.require_equal(probe.times(factor, inner, is_lower ? Op::none : Op::adjoint),
                        part_of(probe.hermitian_times(solver.before(A), x), all).minus(rest));
  }

  HostBlock a_ = call.input(A);
};

}  // namespace

template <>
void make_routine<row_of("pstrf")>(const Arguments& call, UseRoutine use) {
  use(Pstrf(call));
}

}  // namespace liftblas::lapack
