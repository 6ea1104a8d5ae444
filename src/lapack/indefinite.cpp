#include "lapack/indefinite.hpp"

#include "lapack/factors.hpp"
#include "lapack/near_singularity.hpp"
#include "lapack/sketch.hpp"

namespace liftblas::lapack {
namespace {

constexpr Index indefinite_panel_width = 64;

// Between the two triangles' counts, either way.
std::vector<Index> reversed_pivots(std::vector<Index> pivots) {
  const Index end = std::ssize(pivots) + 1;
  std::ranges::reverse(pivots);
  for (Index& pivot : pivots) pivot = pivot > 0 ? end - std::min(pivot, end) : -end - std::max(pivot, -end);
  return pivots;
}

// Clears each block's second. False unless they are as sytrf leaves them for a lower triangle of order `rows`.
bool mark_blocks(std::span<Index> pivots, Index rows) {
  for (Index i = 0; i < std::ssize(pivots); ++i) {
    if (pivots[i] < -rows || pivots[i] > rows) return false;
    const Index partner = std::abs(pivots[i]);
    if (pivots[i] < 0) {
      if (i + 1 == std::ssize(pivots) || pivots[i + 1] != pivots[i]) return false;
      pivots[++i] = 0;
    }
    if (partner <= i) return false;
  }
  return true;
}

void apply_swaps(std::span<const Index> pivots, std::span<Index> rows) {
  for (Index i = 0; i < std::ssize(pivots); ++i) {
    if (pivots[i] != 0) std::swap(rows[pivots[i] < 0 ? i + 1 : i], rows[std::abs(pivots[i]) - 1]);
  }
}

// With its rows and columns times these, each has a length of about 1. It is Ruiz's iteration.
std::vector<double> equilibrating_scales(Solver& solver, const DeviceMatrix& whole) {
  std::vector<double> scales(static_cast<std::size_t>(whole.rows), 1);
  for (int round = 0; round < 12; ++round) {
    std::vector<Number> factors = solver.column_lengths(whole);
    if (std::ranges::all_of(factors, [](Number length) { return 0.5 < length.real() && length.real() < 2; })) break;
    for (Index i = 0; i < whole.rows; ++i) scales[i] *= (factors[i] = 1 / std::sqrt(factors[i].real())).real();
    for (const Side side : {Side::left, Side::right}) solver.scale(side, factors, whole);
  }
  return scales;
}

}  // namespace

IndefiniteFactors::IndefiniteFactors(Solver& solver, const Arguments& call)
    : solver_(solver),
      symmetry_(call.input(A).mask.real_diagonal ? Op::adjoint : Op::transpose),
      is_upper_(call[UPLO] == 'U') {}

void IndefiniteFactors::turn_if_upper(const DeviceMatrix& matrix) const {
  if (!is_upper_) return;
  for (const Side side : {Side::left, Side::right}) solver_.reverse(side, matrix);
}

IndefiniteFactors IndefiniteFactors::of_matrix(Solver& solver, const Arguments& call) {
  IndefiniteFactors factors(solver, call);
  const DeviceMatrix a = factors.matrix_ = solver.upload(A);
  solver.step(steps::Mirror{call.input(A).mask.part, a, factors.symmetry_});
  factors.turn_if_upper(a);
  while (std::ssize(factors.pivots_) < a.rows) factors.add_panel();
  if (factors.has_negligible_pivot(call.input(A), solver.largest_in(a))) throw Declined{Reason::singular};

  if (call.has(B)) factors.matrix_ = solver.copy_of(a);
  factors.turn_if_upper(a);
  solver.commit(A, a);
  std::vector<Index> pivots = factors.pivots_;
  for (std::size_t i = 1; i < pivots.size(); ++i) pivots[i] = pivots[i] == 0 ? pivots[i - 1] : pivots[i];
  solver.deliver_integers(IPIV, factors.is_upper_ ? reversed_pivots(pivots) : pivots);
  return factors;
}

IndefiniteFactors IndefiniteFactors::as_given(Solver& solver, const Arguments& call) {
  IndefiniteFactors factors(solver, call);
  factors.pivots_ = factors.is_upper_ ? reversed_pivots(solver.read_integers(IPIV)) : solver.read_integers(IPIV);
  if (!mark_blocks(factors.pivots_, call[N])) throw Declined{Reason::unfit_input};
  // The upload stays as it is, for later calls.
  factors.matrix_ = solver.copy_of(solver.upload(A));
  factors.turn_if_upper(factors.matrix_);
  return factors;
}

void IndefiniteFactors::add_panel() {
  const Script::Temporaries temporaries(solver_);
  const Index done = std::ssize(pivots_), n = matrix_.rows - done;
  const DeviceMatrix rest = matrix_.block({{done, done + n}, {done, done + n}}),
                     panel = solver_.scratch(n, indefinite_panel_width);
  const auto packed = [&]() -> DeviceMatrix {
    return {{solver_.scratch(n * panel.cols, 1).address, n}, panel, panel.element_size, panel.type};
  };
  const DeviceMatrix l = packed(), w = packed();
  steps::Lasyf step{symmetry_, rest, panel, l.data(), w.data()};
  const DeviceMatrix state = solver_.scratch_indices(step.state_length());
  step.state = state.data();
  solver_.step(step);
  std::vector<Index> found(1 + panel.cols);
  solver_.fetch(state.top_left(std::ssize(found), 1), found.data());
  const Index width = found[0];
  require_accuracy(0 < width && width <= std::min(n, panel.cols));
  const std::span pivots = std::span(found).subspan(1, width);
  require_accuracy(mark_blocks(pivots, n));

  if (width < n) {
    solver_.multiply(Op::none, l.top_left(n, width), symmetry_, w.top_left(n, width), rest, {-1}, one);
    std::vector<Index> sources = in_order(n);
    apply_swaps(pivots, sources);
    for (const Side side : {Side::left, Side::right}) solver_.permute(side, sources, rest);
  }
  solver_.copy(panel.top_left(n, width), rest.top_left(n, width));
  for (const Index pivot : pivots) pivots_.push_back(pivot == 0 ? 0 : pivot > 0 ? pivot + done : pivot - done);
}

std::vector<Index> IndefiniteFactors::order() const {
  std::vector<Index> rows = in_order(matrix_.rows);
  if (is_upper_) std::ranges::reverse(rows);
  apply_swaps(pivots_, rows);
  return rows;
}

Bands IndefiniteFactors::fetch_blocks() const {
  Bands bands = solver_.fetch_bands(matrix_);
  for (Number& element : bands.diagonal) element = symmetry_ == Op::adjoint ? element.real() : element;
  return bands;
}

// As for LU: most are cleared by the input's largest element, and the others are judged in even units.
bool IndefiniteFactors::has_negligible_pivot(const HostBlock& input, double largest) const {
  const Bands d = fetch_blocks();
  const std::vector<Index> rows = order();
  const auto pivot_sizes = [&](std::span<const double> scales) {
    std::vector<Number> sizes;
    for (Index i = 0; i < matrix_.rows; i += pivots_[i] < 0 ? 2 : 1) {
      const auto scaled = [&](Number element, Index row, Index col) {
        return rough_magnitude(element) * scales[rows[row]] * scales[rows[col]];
      };
      const double own = scaled(d.diagonal[i], i, i), coupling = pivots_[i] < 0 ? scaled(d.below[i], i + 1, i) : 0;
      // A block's determinant is about its coupling's square.
      sizes.emplace_back(coupling == 0 ? own
                                       : coupling / std::max({own, coupling, scaled(d.diagonal[i + 1], i + 1, i + 1)}) *
                                             coupling);
    }
    return sizes;
  };
  const std::vector<Number> sizes = pivot_sizes(std::vector<double>(rows.size(), 1));
  if (std::ranges::count(sizes, 0.0) > 0) return true;
  const double rounding = pivot_rounding(solver_, matrix_.rows);
  const auto [least, most] = std::ranges::minmax(solver_.require_regular(sizes), {}, rough_magnitude);
  if (least.real() > rounding * std::max(2 * largest, most.real())) return false;

  const Script::Temporaries temporaries(solver_);
  const DeviceMatrix again = solver_.upload(input);
  solver_.step(steps::Mirror{input.mask.part, again, symmetry_});
  return !(std::ranges::min(pivot_sizes(equilibrating_scales(solver_, again)), {}, rough_magnitude).real() > rounding);
}

void IndefiniteFactors::prepare_solves() {
  if (inverse_of_d_) return;
  Bands d = fetch_blocks(), &inverse = inverse_of_d_.emplace(matrix_.rows);
  const auto reciprocal = [&](Number divisor) { return quotient(1, solver_.require_regular({divisor})[0]); };
  for (Index i = 0; i < matrix_.rows; ++i) {
    if (pivots_[i] > 0) inverse.diagonal[i] = reciprocal(d.diagonal[i]);
    if (pivots_[i] >= 0) continue;
    const Number of_below = reciprocal(std::exchange(d.below[i], 0)), of_above = flipped(of_below);
    const Number p = product(d.diagonal[i], of_above), q = product(d.diagonal[i + 1], of_below);
    const Number t = reciprocal(product(p, q) - 1.0);
    inverse.below[i] = -product(t, of_above);
    inverse.above[i] = -product(t, of_below);
    inverse.diagonal[i] = -product(inverse.below[i], q);
    inverse.diagonal[i + 1] = -product(inverse.above[i], p);
  }
  solver_.put_bands(d, matrix_);
  const Script::Temporaries temporaries(solver_);
  solver_.step(steps::Syconv{matrix_, solver_.put_indices(pivots_).data()});
}

void IndefiniteFactors::solve(const DeviceMatrix& b) {
  prepare_solves();
  const Script::Temporaries temporaries(solver_);
  const std::vector<Index> rows = order();
  const DeviceMatrix forward = solver_.copy_of(b);
  solver_.permute(Side::left, rows, forward);
  solver_.solve(Side::left, {matrix_, Uplo::lower, Op::none, Diag::unit}, forward);
  solver_.multiply(Side::left, inverse_of_d_.value(), forward, b);
  solver_.solve(Side::left, {matrix_, Uplo::lower, symmetry_, Diag::unit}, b);
  solver_.permute(Side::left, inverse_of(rows), b);
}

// A solve for each column would not give a symmetric result, and either triangle of it could have a large residual.
DeviceMatrix IndefiniteFactors::inverse() {
  prepare_solves();
  const DeviceMatrix of_l = solver_.identity(matrix_.rows, matrix_.rows);
  solver_.solve(Side::right, {matrix_, Uplo::lower, Op::none, Diag::unit}, of_l);
  solver_.multiply(Side::left, inverse_of_d_.value(), of_l, matrix_);
  solver_.multiply(Side::left, {of_l, Uplo::lower, symmetry_, Diag::unit}, matrix_);
  for (const Side side : {Side::left, Side::right}) solver_.permute(side, inverse_of(order()), matrix_);
  return matrix_;
}

Sampled IndefiniteFactors::times(Probe& probe, const HostBlock& factors, Sampled x) const {
  const Index n = factors.rows;
  const auto own = [&](Index i) { return is_upper_ ? n - 1 - i : i; };
  const auto at = [&](Index row, Index col) { return probe.element(factors, own(row), own(col)); };
  const auto block_at = [&](Index first) { return Range{first, first + (pivots_[first] < 0 ? 2 : 1)}; };
  const auto swap_rows = [&](Range block) {
    const Index last = own(block.end - 1), partner = own(std::abs(pivots_[block.begin]) - 1);
    std::swap(x.values[last], x.values[partner]);
    std::swap(x.squares[last], x.squares[partner]);
  };
  Sampled y = Sampled{}.resized(n);
  probe.walk(n, n, [&](Index first) {
    if (pivots_[first] == 0) return;
    const Range block = block_at(first);
    swap_rows(block);
    for (Index col = block.begin; col < block.end; ++col) {
      for (Index row = block.end; row < n; ++row) x.add(own(col), flipped(at(row, col)), x, own(row));
      for (Index row = block.begin; row < block.end; ++row)
        y.add(own(row), row >= col ? at(row, col) : flipped(at(col, row)), x, own(col));
    }
  });
  x = y;
  probe.walk(n, n, [&](Index step) {
    if (pivots_[n - 1 - step] == 0) return;
    const Range block = block_at(n - 1 - step);
    for (Index col = block.begin; col < block.end; ++col) {
      for (Index row = block.end; row < n; ++row) x.add(own(row), at(row, col), x, own(col));
    }
    swap_rows(block);
  });
  return x;
}

Effort effort_of_indefinite(double order, bool factors, double columns) {
  // A pivot takes the CPU this many sweeps of a column, and the card as long as so many steps of a product.
  constexpr double sweeps_a_pivot = 64, steps_a_pivot = 36, steps_of_swaps = 1.5;
  const double area = order * order, cube = factors ? area * order : 0;
  const Stage solve = solving(order, columns);
  // LAPACK solves with given factors by level 2.
  const Stage on_cpu =
      factors ? Stage{solve.kernel, 2 * solve.flops, order} : Stage{&CostModel::guarded_sweep, area * columns, order};
  return {{Stage{&CostModel::cholesky, cube / 3, order},
           {&CostModel::guarded_sweep, sweeps_a_pivot * cube / order, order},
           on_cpu},
          {Stage{&CostModel::product, 3 * cube, steps_a_pivot * order},
           solve,
           solve,
           {&CostModel::product, area * std::min(columns, 1.0), steps_of_swaps * order}},
          2 * order * (order + columns + 2 * indefinite_panel_width)};
}

}  // namespace liftblas::lapack
