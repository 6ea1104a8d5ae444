#include "lapack/pivoted_cholesky.hpp"

namespace liftblas::lapack {

PivotedCholesky::PivotedCholesky(Solver& solver, const DeviceMatrix& whole, Test goes_on)
    : solver_(solver), a_(whole), diagonal_(solver.fetch_numbers(whole.diagonal())), order_(in_order(whole.rows)) {
  while (rank_ < a_.rows && add_panel(goes_on)) continue;
}

PivotedCholesky::Panel PivotedCholesky::factor_panel(const DeviceMatrix& rest, Index width) const {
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

Index PivotedCholesky::count_passing(const Panel& panel, Test goes_on) const {
  const auto at_first = [&](Index position) {
    return rough_magnitude(diagonal_[order_[rank_ + panel.sources[position]]]);
  };
  std::vector<double> largest(panel.sources.size() + 1);
  for (Index position = std::ssize(panel.sources); position-- > 0;)
    largest[position] = std::max(largest[position + 1], at_first(position));
  Index count = 0;
  while (count < std::ssize(panel.pivots) &&
         goes_on({rank_ + count, panel.pivots[count].real(), at_first(count), largest[count]}))
    ++count;
  return count;
}

bool PivotedCholesky::add_panel(Test goes_on) {
  const Script::Temporaries temporaries(solver_);
  const Range open{rank_, a_.rows};
  const DeviceMatrix rest = a_.block({open, open});
  Panel panel = factor_panel(rest, std::min(panel_width, rest.rows));
  const Index width = count_passing(panel, goes_on);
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

Stage factoring_with_pivots(double order, double pivots) {
  // Finding a pivot takes as long as so many steps of a product.
  constexpr double steps_a_pivot = 24;
  return {&CostModel::product, 2 * order * order * pivots, steps_a_pivot * pivots};
}

}  // namespace liftblas::lapack
