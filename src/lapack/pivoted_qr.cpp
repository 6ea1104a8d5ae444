#include "lapack/pivoted_qr.hpp"

#include "lapack/pivoted_cholesky.hpp"
#include "lapack/sketch.hpp"

namespace liftblas::lapack {
namespace {

// Each search covers a fifth of the digits, or an eighth in single precision.
constexpr int most_searches = 16;

// A squared length that has shrunk by less than this is known to about as much.
double length_tolerance(const Solver& solver) { return 16 * std::sqrt(solver.epsilon()); }

// The errors of A^H A grow with the length of its sums, so a search among long columns ends sooner.
double least_shrinking(const Solver& solver, Index rows) {
  return std::min(length_tolerance(solver) * std::max(1.0, std::sqrt(to_double(rows) / 150)), 0.125);
}

// Moves the next pivots into place, and says how many there are. None if all that is left is zero.
Index choose_pivots(Solver& solver, PivotedQr& qr, Index done) {
  const Script::Temporaries temporaries(solver);
  const Range open{done, qr.matrix.cols};
  const DeviceMatrix rest = qr.matrix.block({{done, qr.matrix.rows}, open});
  const PivotedCholesky search(
      solver, solver.product({rest, Op::adjoint}, rest), [&](const PivotedCholesky::Pivot& pivot) {
        return pivot.step < rest.rows && pivot.value > least_shrinking(solver, rest.rows) * pivot.largest_at_first;
      });
  solver.permute(Side::right, search.order(), qr.matrix.block({{0, qr.matrix.rows}, open}));
  std::vector<Index> moved;
  for (const Index source : search.order()) moved.push_back(qr.order[done + source]);
  std::ranges::copy(moved, qr.order.begin() + done);
  return search.rank();
}

}  // namespace

PivotedQr factor_pivoted_qr(Solver& solver, const DeviceMatrix& matrix) {
  const Index steps = std::min(matrix.rows, matrix.cols);
  PivotedQr qr{{matrix, solver.scratch(steps, 1)}, in_order(matrix.cols)};
  const std::vector<Index> is_fixed = solver.read_integers(JPVT);
  for (Index col = 0; col < matrix.cols; ++col) {
    if (is_fixed[col] != 0) std::swap(qr.order[col], qr.order[qr.fixed_columns++]);
  }
  Index done = std::min(qr.fixed_columns, steps);
  if (done > 0) solver.permute(Side::right, qr.order, matrix);
  reduce_columns(solver, qr, {0, done});
  for (int search = 0; done < steps; ++search) {
    if (search == most_searches) throw Declined{Reason::singular};
    const Index count = choose_pivots(solver, qr, done), end = count == 0 ? steps : done + count;
    reduce_columns(solver, qr, {std::exchange(done, end), end});
  }
  if (may_have_underflowed(solver, qr)) throw Declined{Reason::unfit_input};
  const std::vector<Number> diagonal = solver.fetch_numbers(matrix.diagonal());
  for (Index i = qr.fixed_columns + 1; i < steps; ++i)
    require_accuracy(magnitude(diagonal[i]) <= magnitude(diagonal[i - 1]) * (1 + length_tolerance(solver)));
  solver.deliver_integers(JPVT, counted_from_one(qr.order));
  return qr;
}

void verify_pivots(Probe& probe, const Solver& solver, const HostBlock& r, Index first) {
  double excess = 0;
  probe.walk(r.cols, r.rows, [&](Index col) {
    double squares = 0;
    for (Index row = std::min(col, r.rows - 1); row >= first; --row) {
      squares += square(probe.element(r, row, col));
      const double allowed = square(probe.element(r, row, row)) * (1 + 4 * length_tolerance(solver));
      if (squares > allowed) excess = std::max(excess, squares / allowed);
    }
  });
  if (excess > 0) throw WrongResult{excess};
}

Effort effort_of_pivoted_qr(double rows, double cols) {
  const Stage qr = factoring_qr(rows, cols);
  // Half of LAPACK's flops are in products with a vector, as in its reduction to bidiagonal form.
  return {{{{&CostModel::bidiagonal, qr.flops, qr.order}}},
          {qr, factoring_with_pivots(cols, qr.order), {&CostModel::product, 2 * rows * cols * cols, cols}},
          cols * (1.1 * rows + cols + 2 * PivotedCholesky::panel_width)};
}

}  // namespace liftblas::lapack
