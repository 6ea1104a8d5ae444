// LIFTBLAS_VERIFY for LAPACK. A routine states its result as an equation between products of matrices in host memory,
// and both sides are applied to a random vector, in O(n^2). So a residual is judged, however ill-conditioned the
// problem. A result that is too large or too small to judge is declined.
#pragma once

#include <random>
#include <span>
#include <vector>

#include "lapack/solver.hpp"

namespace liftblas::lapack {

// Thrown for an equation that does not hold.
struct WrongResult {
  double excess;  // the residual over what rounding explains
};

// A vector, and for each element the sum of its terms' squares, which is what its rounding errors grow with.
struct Sampled {
  std::vector<Number> values;
  std::vector<double> squares;

  static Sampled of(std::span<const Number> values);

  [[nodiscard]] Index size() const { return std::ssize(values); }
  // What its rounding goes with. Terms of one sign, as in data that are not centred, add up to more than their squares.
  [[nodiscard]] double weight(Index i) const;
  // Cut short, or with zeros added.
  [[nodiscard]] Sampled resized(Index length) const;
  // With the row interchanges of `pivots`, which count from 1, or with their inverse.
  [[nodiscard]] Sampled swapped(std::span<const Index> pivots, bool undoes = false) const;
  [[nodiscard]] Sampled minus(const Sampled& other) const;
  // Element i is the one that was at sources[i].
  [[nodiscard]] Sampled permuted(std::span<const Index> sources) const;
  // Adds a factor times an element of `from` to element i.
  void add(Index i, Number factor, const Sampled& from, Index j);
  // After a reflection, which mixes all elements.
  void spread_rounding();
};

class Probe {
 public:
  // Waits for the solver's commits.
  explicit Probe(Solver& solver);

  Sampled random(Index length);

  // op(matrix) * x. Outside its mask a matrix is zero, and a diagonal that the mask skips is 1.
  Sampled times(const HostBlock& matrix, const Sampled& x, Op op = Op::none) { return times(matrix, x, op, Op::none); }
  // For a triangle that stands for a Hermitian matrix, or for one that equals its transpose.
  Sampled hermitian_times(const HostBlock& triangle, const Sampled& x, Op symmetry = Op::adjoint);
  // Q x or Q^H x, for the reflectors below the diagonal of `factors`.
  Sampled reflect(const HostBlock& factors, std::span<const Number> tau, Sampled x, Op op = Op::none);
  // Likewise for the factors' adjoint, which is how an LQ factorisation leaves them.
  Sampled reflect_by_rows(const HostBlock& factors, std::span<const Number> tau, Sampled x, Op op = Op::none);
  // Likewise for LINPACK's, which are stored times their tau.
  Sampled reflect_as_linpack(const HostBlock& factors, std::span<const Number> tau, Sampled x);
  // For any other product: calls `step` on the caller's memory for 0 to count - 1, in order. Each reads up to `length`
  // elements.
  void walk(Index count, Index length, FunctionRef<void(Index)> step);
  [[nodiscard]] Number element(const HostBlock& matrix, Index row, Index col) const;

  void require_equal(const Sampled& left, const Sampled& right) const;

 private:
  Sampled times(const HostBlock& matrix, const Sampled& x, Op op, Op symmetry);
  template <bool by_rows, bool is_scaled = false>
  Sampled reflected(const HostBlock& factors, std::span<const Number> tau, Sampled x, Op op);

  Solver& solver_;
  std::minstd_rand random_{1};
  Index longest_ = 1;
};

// If the solver verifies: that both sides hold the same matrix. That is all that is left to verify of a result which
// was checked on the card. Inputs must have been kept by now.
void verify_transfer(Solver& solver, const HostBlock& on_host, const DeviceMatrix& on_card);
void commit_verified(Solver& solver, const HostBlock& output, const DeviceMatrix& from);

}  // namespace liftblas::lapack
