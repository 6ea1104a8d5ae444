#include "lapack/reflectors.hpp"

#include <cmath>

namespace liftblas::lapack {

QrFactors factor_qr(Solver& solver, const DeviceMatrix& matrix) {
  const QrFactors factors = factor_any_qr(solver, matrix);
  if (may_have_underflowed(solver, factors)) throw Declined{Reason::unfit_input};
  return factors;
}

QrFactors factor_any_qr(Solver& solver, const DeviceMatrix& matrix) {
  const QrFactors factors{matrix, solver.scratch(std::min(matrix.rows, matrix.cols), 1)};
  solver.step(steps::Geqrf{matrix, factors.tau.data()});
  return factors;
}

// The card takes norms without scaling. A zero is true unless there were elements whose squares can vanish.
bool may_have_underflowed(Solver& solver, const QrFactors& factors) {
  const double smallest = solver.smallest_input();
  const bool trusts_zero = smallest == 0 || smallest >= solver.tiny();
  return std::ranges::any_of(solver.fetch_numbers(factors.matrix.diagonal()), [&](Number element) {
    const double size = rough_magnitude(element);
    return size < solver.tiny() && (size > 0 || !trusts_zero);
  });
}

void apply_q(Solver& solver, const QrFactors& factors, Side side, Op op, const DeviceMatrix& c) {
  solver.step(
      steps::Ormqr{side, op, factors.matrix.top_left(factors.matrix.rows, factors.tau.rows), factors.tau.data(), c});
}

void form_q(Solver& solver, const QrFactors& factors) {
  factors.tau.rows == 0 ? solver.step(steps::Identity{{factors.matrix}})
                        : solver.step(steps::Orgqr{factors.matrix, factors.tau.rows, factors.tau.data()});
}

// An upload leaves any bits beside a triangle, and the solver's input must be finite. So the triangles on the diagonal
// go to a strip, and come from there by a product, which reads nothing else.
QrFactors upload_reflectors(Solver& solver, const HostBlock& reflectors, const HostBlock& tau, Index cols) {
  const QrFactors factors{solver.identity(reflectors.rows, cols), solver.upload(tau)};
  const Index count = reflectors.cols;
  const Index width = std::min(count, std::max<Index>(round_up(count / 8, 16), 32));
  const Script::Temporaries temporaries(solver);
  const DeviceMatrix strip = solver.scratch(width, count);
  const auto panel_at = [&](Index first) { return Range{first, count}.before(first + width); };
  const auto triangle_of = [&](Range panel) { return strip.block({{0, panel.size()}, panel}); };
  for (Index first = 0; first < count; first += width) {
    const Range panel = panel_at(first);
    const Rect below{{panel.end, reflectors.rows}, panel};
    solver.upload_however_small(reflectors.block({panel, panel}).with(below_diagonal), triangle_of(panel));
    solver.upload_however_small(reflectors.with({}).block(below), factors.matrix.block(below));
  }
  for (Index first = 0; first < count; first += width) {
    const Range panel = panel_at(first);
    solver.multiply(Side::left, {triangle_of(panel), Uplo::lower, Op::none, Diag::unit},
                    factors.matrix.block({panel, panel}));
  }
  return factors;
}

Sampled qr_times(Probe& probe, const HostBlock& factors, std::span<const Number> tau, const Sampled& x) {
  return probe.reflect(factors, tau, probe.times(factors.with({Uplo::upper}), x));
}

Stage factoring_qr(double rows, double cols) {
  const double steps = std::min(rows, cols);
  return {&CostModel::qr, 2 * steps * (rows * cols - steps * steps / 3), steps};
}

Stage reflecting(double length, double count, double vectors) {
  // Joining the reflectors into blocks is as much work as so many more vectors. Those of one block go one by one.
  const double joining = count > 32 ? 16 : 0;
  return {&CostModel::reflection, 2 * count * (2 * length - count) * (vectors + joining), count};
}

}  // namespace liftblas::lapack
