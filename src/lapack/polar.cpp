// The dynamically weighted Halley iteration of Nakatsukasa, Bai and Gygi: X becomes X (a + b X^H X) / (1 + c X^H X).
#include "lapack/polar.hpp"

#include "lapack/reflectors.hpp"

namespace liftblas::lapack {
namespace {

// Up to this weight, 1 + c X^H X is well enough conditioned for Cholesky.
constexpr double largest_weight_for_cholesky = 100;

// Without libm: the exponents 1/4 + 1/16 + ... add up to a third.
double cube_root(double value) {
  double root = 1;
  for (int term = 0; term < 32; ++term) root *= value = std::sqrt(std::sqrt(value));
  return root;
}

// The best for singular values between `least` and 1.
struct HalleyWeights {
  explicit HalleyWeights(double least) {
    const double squared = least * least, d = cube_root(4 * (1 - squared) / (squared * squared)),
                 root = std::sqrt(1 + d);
    a = root + std::sqrt(2 - d + 2 * (2 - squared) / (squared * root));
    b = (a - 1) * (a - 1) / 4;
    c = a + b - 1;
  }

  [[nodiscard]] double applied_to(double value) const {
    return value * (a + b * value * value) / (1 + c * value * value);
  }

  double a;
  double b;
  double c;
};

// With [sqrt(c) X; I] = [Q1; Q2] R, the inverse's term is Q1 Q2^H / sqrt(c).
void iterate_by_qr(Solver& solver, const HalleyWeights& weights, const DeviceMatrix& x) {
  const Script::Temporaries temporaries(solver);
  const auto [a, b, c] = weights;
  const Index n = x.cols;
  const DeviceMatrix stack = solver.scratch(2 * n, n), top = stack.top_left(n, n),
                     bottom = stack.block({{n, 2 * n}, {0, n}});
  solver.copy(x, top, Op::none, std::sqrt(c));
  solver.set_identity(bottom);
  form_q(solver, factor_any_qr(solver, stack));
  solver.multiply(Op::none, top, Op::adjoint, bottom, x, {(a - b / c) / std::sqrt(c)}, {b / c});
}

void iterate_by_cholesky(Solver& solver, const HalleyWeights& weights, const DeviceMatrix& x) {
  const Script::Temporaries temporaries(solver);
  const auto [a, b, c] = weights;
  const Index n = x.cols;
  const DeviceMatrix factor = solver.identity(n, n), inverse = solver.identity(n, n), old = solver.copy_of(x);
  solver.multiply(Op::adjoint, x, Op::none, x, factor, {c}, one);
  if (solver.step(steps::Potrf{Uplo::lower, factor}).info != 0) throw Declined{Reason::inaccurate};
  for (const Op op : {Op::none, Op::adjoint}) solver.solve(Side::left, {factor, Uplo::lower, op}, inverse);
  solver.multiply(Op::none, old, Op::none, inverse, x, {a - b / c}, {b / c});
}

}  // namespace

DeviceMatrix polar_factor(Solver& solver, const DeviceMatrix& matrix, double norm) {
  const DeviceMatrix x = solver.copy_of(matrix);
  solver.scale(1 / power_of_two_below(2 * norm), x);
  for (double least = solver.epsilon() / 64; 1 - least > 8 * solver.epsilon();) {
    const HalleyWeights weights(least);
    weights.c > largest_weight_for_cholesky ? iterate_by_qr(solver, weights, x)
                                            : iterate_by_cholesky(solver, weights, x);
    least = weights.applied_to(least);
  }
  return x;
}

}  // namespace liftblas::lapack
