#include "lapack/reflectors.hpp"

#include <cmath>

namespace liftblas::lapack {
namespace {

constexpr Index reflectors_a_product = 1024;

// Some of the reflectors as I - V T V^H. With D = diag(tau), and G what V^H V has above its diagonal, T (I + G D) = D.
class BlockReflector {
 public:
  BlockReflector(Solver& solver, const QrFactors& factors)
      : solver_(solver), v_(solver.copy_of(factors.matrix)), t_(solver.identity(v_.cols, v_.cols)) {
    solver.set_identity(v_.top_left(v_.cols, v_.cols), Uplo::upper);
    const Script::Temporaries temporaries(solver);
    const DeviceMatrix gram = solver.product({v_, Op::adjoint}, v_);
    for (const DeviceMatrix& matrix : {gram, t_}) solver.step(steps::Scale{Side::right, factors.tau.data(), matrix});
    solver.solve(Side::right, {gram, Uplo::upper, Op::none, Diag::unit}, t_);
  }

  // In bands, which need little memory.
  void apply(Side side, Op op, const DeviceMatrix& c) const {
    constexpr Index band = 3 * reflectors_a_product;
    const Index vectors = side == Side::left ? c.cols : c.rows;
    for (Index first = 0; first < vectors; first += band) {
      const Script::Temporaries temporaries(solver_);
      const Range own = Range{first, vectors}.before(first + band);
      const DeviceMatrix part = c.block(side == Side::left ? Rect{{0, c.rows}, own} : Rect{own, {0, c.cols}});
      const DeviceMatrix weights =
          side == Side::left ? solver_.product({v_, Op::adjoint}, part) : solver_.product({part}, v_);
      solver_.multiply(side, {t_, Uplo::upper, op}, weights);
      side == Side::left ? solver_.multiply(Op::none, v_, Op::none, weights, part, {-1}, one)
                         : solver_.multiply(Op::none, weights, Op::adjoint, v_, part, {-1}, one);
    }
  }

 private:
  Solver& solver_;
  DeviceMatrix v_;
  DeviceMatrix t_;
};

void for_each_reflector(Solver& solver, const QrFactors& factors, bool goes_backward,
                        FunctionRef<void(Range, const BlockReflector&)> use) {
  for_each_block(factors.tau.rows, reflectors_a_product, goes_backward, [&](Range cols) {
    const Script::Temporaries temporaries(solver);
    use(cols, BlockReflector(solver, factors.part(cols)));
  });
}

bool goes_by_products(const Solver& solver, const QrFactors& factors, Index vectors) {
  return solver.first_half(2 * std::min(factors.tau.rows, vectors)) > 0;
}

}  // namespace

void reduce_columns(Solver& solver, const QrFactors& factors, Range cols) {
  const Index middle = cols.begin + solver.first_half(cols.size());
  const QrFactors part = factors.part(cols);
  if (middle == cols.begin) {
    solver.step(steps::Geqrf{part.matrix, part.tau.data()});
  } else {
    const QrFactors own{factors.matrix.top_left(factors.matrix.rows, cols.end), factors.tau};
    for (const Range half : {cols.before(middle), cols.from(middle)}) reduce_columns(solver, own, half);
  }
  apply_q(solver, part, Side::left, Op::adjoint,
          factors.matrix.block({{cols.begin, factors.matrix.rows}, {cols.end, factors.matrix.cols}}));
}

QrFactors factor_qr(Solver& solver, const DeviceMatrix& matrix) {
  const QrFactors factors = factor_any_qr(solver, matrix);
  if (may_have_underflowed(solver, factors)) throw Declined{Reason::unfit_input};
  return factors;
}

QrFactors factor_any_qr(Solver& solver, const DeviceMatrix& matrix) {
  const QrFactors factors{matrix, solver.scratch(std::min(matrix.rows, matrix.cols), 1)};
  if (solver.first_half(factors.tau.rows) > 0) {
    reduce_columns(solver, factors, {0, factors.tau.rows});
  } else {
    solver.step(steps::Geqrf{matrix, factors.tau.data()});
  }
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
  const bool is_left = side == Side::left;
  if (goes_by_products(solver, factors, is_left ? c.cols : c.rows)) {
    return for_each_reflector(
        solver, factors, is_left == (op == Op::none), [&](Range cols, const BlockReflector& block) {
          block.apply(side, op, c.block({{is_left ? cols.begin : 0, c.rows}, {is_left ? 0 : cols.begin, c.cols}}));
        });
  }
  solver.step(
      steps::Ormqr{side, op, factors.matrix.top_left(factors.matrix.rows, factors.tau.rows), factors.tau.data(), c});
}

void form_q(Solver& solver, const QrFactors& factors) {
  if (factors.tau.rows == 0) return solver.set_identity(factors.matrix);
  const DeviceMatrix& q = factors.matrix;
  if (!goes_by_products(solver, factors, q.cols))
    return void(solver.step(steps::Orgqr{q, factors.tau.rows, factors.tau.data()}));
  const auto set_identity = [&](Range cols) {
    solver.clear(q.block({{0, cols.begin}, cols}));
    solver.set_identity(q.block({{cols.begin, q.rows}, cols}));
  };
  set_identity({factors.tau.rows, q.cols});
  for_each_reflector(solver, factors, true, [&](Range cols, const BlockReflector& block) {
    set_identity(cols);
    block.apply(Side::left, Op::none, q.block({{cols.begin, q.rows}, {cols.begin, q.cols}}));
  });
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
