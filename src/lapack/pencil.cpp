#include "lapack/pencil.hpp"

#include "lapack/factors.hpp"

namespace liftblas::lapack {

Pencil::Pencil(Solver& solver, Index problem, const Term& a, const HostBlock& b)
    : solver_(solver),
      problem_(problem),
      a_(a),
      b_(hermitian(solver.scratch(b.rows, b.cols), a.uplo)),
      factor_(solver.upload(b)) {
  verify_transfer(solver, b, factor_);
  solver.copy(factor_, b_.matrix);
  factor_cholesky(solver, b, factor_);
}

Triangle Pencil::lower_factor(Op op) const {
  return {factor_, b_.uplo, (b_.uplo == Uplo::lower) == (op == Op::none) ? Op::none : Op::adjoint};
}

// inverse(L) A inverse(L^H) for the first problem type, and L^H A L for the others.
Term Pencil::reduced() const {
  const DeviceMatrix plain = solver_.copy_of(a_.matrix);
  solver_.step(steps::Mirror{a_.uplo, plain});
  if (problem_ == 1) {
    solver_.solve(Side::left, lower_factor(Op::none), plain);
    solver_.solve(Side::right, lower_factor(Op::adjoint), plain);
  } else {
    solver_.multiply(Side::left, lower_factor(Op::adjoint), plain);
    solver_.multiply(Side::right, lower_factor(Op::none), plain);
  }
  solver_.require_safe_range(plain);
  // Its errors amount to a small change of A only if both triangles count.
  solver_.step(steps::Mirror{Uplo::full, plain});
  return hermitian(plain, Uplo::lower);
}

void Pencil::transform_back(const DeviceMatrix& vectors) const {
  problem_ == 3 ? solver_.multiply(Side::left, lower_factor(Op::none), vectors)
                : solver_.solve(Side::left, lower_factor(Op::adjoint), vectors);
}

// The reduction loses as much as B is ill-conditioned, in LAPACK too. So each equation is judged by its terms' sizes.
bool Pencil::is_solved_by(const Eigenpairs& pairs) const {
  Solver& solver = solver_;
  const Script::Temporaries temporaries(solver);
  const auto times = [&](const Term& matrix, const DeviceMatrix& columns) { return solver.product(matrix, columns); };
  const auto size = [&](const DeviceMatrix& columns) { return largest_row_size(solver, columns); };
  const auto agree = [&](const DeviceMatrix& left, const DeviceMatrix& right, double terms) {
    return distance(solver, left, right) <= rounding_limit(solver, left.rows) * terms;
  };
  const Term z{pairs.vectors};
  const auto [x, mixed] = sketch_of(solver, z);
  const DeviceMatrix b_x = times(b_, x), factored = solver.copy_of(x), weights = solver.copy_of(x);
  const double a_size = size(times(a_, x)), b_size = size(b_x), z_size = size(mixed);
  const double largest = std::max(std::abs(pairs.values.front().real()), std::abs(pairs.values.back().real()));

  for (const Op op : {Op::adjoint, Op::none}) solver.multiply(Side::left, lower_factor(op), factored);
  if (!agree(factored, b_x, b_size)) return false;

  // Z Z^H is B for the last problem type, and B's inverse for the others.
  const DeviceMatrix outer = times(z, times(z.adjoint(), x));
  if (!(problem_ == 3 ? agree(outer, b_x, b_size) : agree(times(b_, outer), x, b_size * size(outer)))) return false;

  solver.scale(Side::left, pairs.values, weights);
  const DeviceMatrix stretched = times(z, weights);
  if (problem_ == 1) return agree(times(a_, mixed), times(b_, stretched), (a_size + b_size * largest) * z_size);
  const DeviceMatrix image = problem_ == 2 ? times(a_, times(b_, mixed)) : times(b_, times(a_, mixed));
  return agree(image, stretched, (a_size * b_size + largest) * z_size);
}

}  // namespace liftblas::lapack
