// The general eigenproblem A v = value B v on the card, where B is regular or missing. All else that we give of one,
// its left vectors and its Schur form, is made from the right vectors. That fails where those are far from
// independent, so each is checked against A and B.
#pragma once

#include "lapack/factors.hpp"
#include "lapack/small_values.hpp"

namespace liftblas::lapack {

// In a real type, a value with a positive imaginary part is followed by its conjugate, and their two columns are the
// parts of the first one's vector.
struct Eigensystem {
  std::vector<Number> values;
  DeviceMatrix vectors;

  [[nodiscard]] bool begins_pair(Index i) const { return !is_complex(vectors.type) && values[i].imag() > 0; }
};

// The length of each vector in `columns`, which are paired as those of `system`.
std::vector<double> vector_lengths(Solver& solver, const Eigensystem& system, const DeviceMatrix& columns);

// Into the order of convention.hpp, after any that are selected.
void sort_eigensystem(Solver& solver, Eigensystem& system, std::span<const char> is_selected = {});

class GeneralProblem {
 public:
  // Takes the call's A and any B. `prepare` may change A on the card first.
  GeneralProblem(Solver& solver, const Arguments& call, FunctionRef<void(const DeviceMatrix&)> prepare);
  GeneralProblem(Solver& solver, const Arguments& call)
      : GeneralProblem(solver, call, [](const DeviceMatrix& /*a*/) {}) {}

  // With vectors of length 1, as the card's solver finds them. Nothing has checked their residuals.
  Eigensystem solve();
  // Newton's method takes the residuals down to the rounding of one product, where it can.
  void polish(Eigensystem& system) const;
  // Declines the call if a residual is over what LAPACK leaves, or if small values may be lost.
  void require_right(const Eigensystem& system) const;
  // Checked. Each has the product 1 with its image, or 2 in a pair.
  [[nodiscard]] DeviceMatrix left_vectors(const Eigensystem& system) const;

  // B v, or A v for a large value, since the other may be mere rounding.
  [[nodiscard]] DeviceMatrix images(const Eigensystem& system) const;
  [[nodiscard]] bool is_large(Number value) const { return b && magnitude(value) * b_size > a_size; }
  // Of the value as alpha / beta, where one of the two is as large as its matrix's largest element.
  [[nodiscard]] double beta_of(Number value) const { return std::min(largest_in_a_ / magnitude(value), largest_in_b_); }
  // For the backward error of what is made from the vectors: a tenth of what LAPACK's testers accept.
  [[nodiscard]] double shortcut_limit() const { return 4 * solver_.epsilon() * to_double(a.rows + 12); }

  DeviceMatrix a{};
  std::optional<DeviceMatrix> b;
  // About their norms.
  double a_size = 0;
  double b_size = 1;

 private:
  // Notes its grading, and returns its longest column and about its norm.
  std::pair<double, double> examine(const DeviceMatrix& matrix, double largest);
  [[nodiscard]] double checked_size(double size, double largest) const;
  [[nodiscard]] DeviceMatrix times_b(const DeviceMatrix& vectors, Op op) const;
  [[nodiscard]] DeviceMatrix residuals(const Eigensystem& system, const DeviceMatrix& images, Op op) const;
  // The largest backward error of a right vector, or with the adjoint of a left one.
  [[nodiscard]] double error_of(const Eigensystem& system, Op op = Op::none) const;
  [[nodiscard]] bool improve(Eigensystem& system) const;

  Solver& solver_;
  std::optional<LuFactors> factors_of_b_;
  double longest_in_a_ = 0;
  double longest_in_b_ = 1;
  double largest_in_a_ = 0;
  double largest_in_b_ = 1;
  bool is_uneven_ = false;
  Index zeros_ = 0;
};

// `on_cpu` is LAPACK's stage. A shortcut is anything beyond a matrix's right vectors.
Effort effort_of_general(double order, Stage on_cpu, bool is_shortcut);
// LAPACK's stage for a pencil, as a multiple of that for its values alone.
Stage reducing_pencil(const Arguments& call, double factor);

}  // namespace liftblas::lapack
