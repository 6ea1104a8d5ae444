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
  if (factors.tau.rows == 0) return solver.set_identity(factors.matrix);
  solver.step(steps::Orgqr{factors.matrix, factors.tau.rows, factors.tau.data()});
}

QrFactors upload_reflectors(Solver& solver, const HostBlock& reflectors, const HostBlock& tau, Index cols) {
  const QrFactors factors{solver.scratch(reflectors.rows, cols), solver.upload(tau)};
  const Index count = reflectors.cols;
  solver.upload_however_small(reflectors, factors.matrix.top_left(reflectors.rows, count));
  // An upload leaves any bits beside a triangle, and the solver's input must be finite.
  solver.set_identity(factors.matrix.top_left(count, count), Uplo::upper);
  solver.clear(factors.matrix.block({{0, reflectors.rows}, {count, cols}}));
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
