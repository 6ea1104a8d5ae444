#include "lapack/factors.hpp"

#include <cmath>

#include "lapack/near_singularity.hpp"

namespace liftblas::lapack {
namespace {

constexpr Mask unit_lower{Uplo::lower, true};
constexpr Mask upper{Uplo::upper};

// L L^H x is L (L^H x), and U^H U x is U^H (U x).
constexpr std::array<Op, 2> ops_from_the_right(Uplo uplo) {
  return uplo == Uplo::lower ? std::array{Op::adjoint, Op::none} : std::array{Op::none, Op::adjoint};
}

template <class T>
bool may_be_definite(const HostBlock& matrix) {
  const auto at = [&](Index row, Index col) {
    return *reinterpret_cast<const T*>(matrix.mask.part == Uplo::lower ? matrix.at(row, col) : matrix.at(col, row));
  };
  // Each diagonal element is on a page of its own, so only some are read.
  for (Index i = 0; i < matrix.rows; i += 1 + matrix.rows / 64) {
    if (std::real(at(i, i)) <= 0) return false;
  }
  // As L D L^H, by rows. A NaN passes, and is found later.
  constexpr Index most = 12;
  std::array<std::array<T, most>, most> factor;
  for (Index row = 0; row < std::min(most, matrix.rows); ++row) {
    for (Index col = 0; col <= row; ++col) {
      T sum = row == col ? T(std::real(at(row, col))) : at(row, col);
      for (Index k = 0; k < col; ++k) sum -= factor[row][k] * std::real(factor[k][k]) * conjugate(factor[col][k]);
      factor[row][col] = row == col ? sum : sum / std::real(factor[col][col]);
    }
    if (std::real(factor[row][row]) <= 0) return false;
  }
  return true;
}

void swap_rows(Solver& solver, std::span<const Index> pivots, const DeviceMatrix& matrix, bool goes_backward = false) {
  std::vector<Index> sources = in_order(matrix.rows);
  for (Index step = 0; step < std::ssize(pivots); ++step) {
    const Index row = goes_backward ? std::ssize(pivots) - 1 - step : step;
    std::swap(sources[row], sources[pivots[row] - 1]);
  }
  solver.permute(Side::left, sources, matrix);
}

// False at a pivot that is zero.
bool eliminate(Solver& solver, const DeviceMatrix& a, std::span<Index> pivots, std::span<Number> diagonal) {
  const Script::Temporaries temporaries(solver);
  const Index half = solver.first_half(std::ssize(pivots));
  if (half == 0) {
    const DeviceMatrix on_card = solver.scratch_indices(std::ssize(pivots));
    if (solver.step(steps::Getrf{a, on_card.data()}).info != 0) return false;
    std::ranges::copy(solver.fetch_any_numbers(a.diagonal(), {on_card, pivots.data()}), diagonal.begin());
    // They will be used as indices.
    for (Index row = 0; row < std::ssize(pivots); ++row) {
      if (pivots[row] <= row || pivots[row] > a.rows) throw Declined{Reason::inaccurate};
    }
    return true;
  }
  const Range head{0, half}, below{half, a.rows}, right{half, a.cols};
  if (!eliminate(solver, a.top_left(a.rows, half), pivots.first(half), diagonal)) return false;
  swap_rows(solver, pivots.first(half), a.block({{0, a.rows}, right}));
  solver.solve(Side::left, {a.block({head, head}), Uplo::lower, Op::none, Diag::unit}, a.block({head, right}));
  solver.multiply(Op::none, a.block({below, head}), Op::none, a.block({head, right}), a.block({below, right}), {-1},
                  one);
  if (!eliminate(solver, a.block({below, right}), pivots.subspan(half), diagonal.subspan(half))) return false;
  swap_rows(solver, pivots.subspan(half), a.block({below, head}));
  for (Index& pivot : pivots.subspan(half)) pivot += half;
  return true;
}

// lower -= rows rows^H. It also writes above the diagonal.
void subtract_gram(Solver& solver, const DeviceMatrix& rows, const DeviceMatrix& lower) {
  const Range head{0, solver.first_half(lower.rows)}, tail{head.end, lower.rows}, all{0, rows.cols};
  if (head.empty()) return solver.multiply(Op::none, rows, Op::adjoint, rows, lower, {-1}, one);
  solver.multiply(Op::none, rows.block({tail, all}), Op::adjoint, rows.block({head, all}), lower.block({tail, head}),
                  {-1}, one);
  for (const Range part : {head, tail}) subtract_gram(solver, rows.block({part, all}), lower.block({part, part}));
}

bool factor_lower(Solver& solver, const DeviceMatrix& lower) {
  const Range head{0, solver.first_half(lower.rows)}, tail{head.end, lower.rows};
  if (head.empty()) return solver.step(steps::Potrf{Uplo::lower, lower}).info == 0;
  if (!factor_lower(solver, lower.block({head, head}))) return false;
  solver.solve(Side::right, {lower.block({head, head}), Uplo::lower, Op::adjoint}, lower.block({tail, head}));
  subtract_gram(solver, lower.block({tail, head}), lower.block({tail, tail}));
  return factor_lower(solver, lower.block({tail, tail}));
}

}  // namespace

std::optional<LuFactors> factor_any_lu(Solver& solver, const DeviceMatrix& matrix) {
  const auto steps = static_cast<std::size_t>(std::min(matrix.rows, matrix.cols));
  LuFactors factors{matrix, std::vector<Index>(steps), std::vector<Number>(steps)};
  return eliminate(solver, matrix, factors.pivots, factors.diagonal) ? std::optional(std::move(factors)) : std::nullopt;
}

LuFactors factor_lu(Solver& solver, const HostBlock& input, const DeviceMatrix& matrix) {
  std::optional<LuFactors> found = factor_any_lu(solver, matrix);
  if (!found) throw Declined{Reason::singular};
  LuFactors factors = std::move(*found);
  const std::vector<Number> diagonal = solver.require_regular(factors.diagonal);
  if (has_negligible_lu_pivot(solver, input, solver.largest_in(matrix), diagonal, factors.pivots))
    throw Declined{Reason::singular};
  return factors;
}

LuFactors upload_lu(Solver& solver, const HostBlock& factors) {
  const std::vector<Index> pivots = solver.read_integers(IPIV);
  if (std::ranges::any_of(pivots, [&](Index pivot) { return pivot < 1 || pivot > factors.rows; }))
    throw Declined{Reason::unfit_input};
  LuFactors lu{solver.upload(factors), pivots};
  solver.require_regular(lu.matrix);
  return lu;
}

void solve_lu(Solver& solver, const LuFactors& factors, Op op, const DeviceMatrix& b) {
  const bool is_plain = op == Op::none;
  const Triangle l{factors.matrix, Uplo::lower, op, Diag::unit}, u{factors.matrix, Uplo::upper, op};
  if (is_plain) swap_rows(solver, factors.pivots, b);
  solver.solve(Side::left, is_plain ? l : u, b);
  solver.solve(Side::left, is_plain ? u : l, b);
  if (!is_plain) swap_rows(solver, factors.pivots, b, true);
}

Sampled lu_times(Probe& probe, const HostBlock& factors, std::span<const Index> pivots, const Sampled& x, Op op) {
  const Index steps = std::ssize(pivots);
  const HostBlock l = factors.block({{0, factors.rows}, {0, steps}}).with(unit_lower);
  const HostBlock u = factors.block({{0, steps}, {0, factors.cols}}).with(upper);
  if (op == Op::none) return probe.times(l, probe.times(u, x)).swapped(pivots, true);
  return probe.times(u, probe.times(l, x.swapped(pivots), op), op);
}

void factor_cholesky(Solver& solver, const HostBlock& input, const DeviceMatrix& matrix) {
  const Uplo uplo = input.mask.part;
  // The card is twice as fast on a lower triangle.
  const Script::Temporaries temporaries(solver);
  const DeviceMatrix lower = uplo == Uplo::lower ? matrix : solver.copy_of(matrix, Op::adjoint);
  if (!factor_lower(solver, lower) ||
      is_nearly_indefinite(solver, input, solver.largest_in(matrix), lower, solver.require_regular(lower)))
    throw Declined{Reason::singular};
  if (uplo == Uplo::upper) solver.copy(lower, matrix, Op::adjoint);
}

void solve_cholesky(Solver& solver, Uplo uplo, const DeviceMatrix& factor, const DeviceMatrix& b) {
  const auto [inner, outer] = ops_from_the_right(uplo);
  for (const Op op : {outer, inner}) solver.solve(Side::left, {factor, uplo, op}, b);
}

Sampled cholesky_times(Probe& probe, const HostBlock& factor, const Sampled& x) {
  const auto [inner, outer] = ops_from_the_right(factor.mask.part);
  return probe.times(factor, probe.times(factor, x, inner), outer);
}

std::optional<Reason> objection_to_cholesky(Type type, const HostBlock& matrix) {
  const bool may_succeed = with_type(type, [&]<class T>(T) { return may_be_definite<T>(matrix); });
  return may_succeed ? std::nullopt : std::optional(Reason::singular);
}

Stage solving(double n, double columns) {
  // A few columns cost little more than one: the time goes into reading the triangle.
  return columns < 8 ? Stage{&CostModel::sweep, n * n * std::min(columns, 1.0), n}
                     : Stage{&CostModel::product, n * n * columns, n};
}

}  // namespace liftblas::lapack
