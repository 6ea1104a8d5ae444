// What a routine can have the card do, and how it hands out its results.
#pragma once

#include <map>
#include <span>
#include <vector>

#include "blas/call.hpp"
#include "gpu/script.hpp"
#include "lapack/arguments.hpp"
#include "lapack/number.hpp"

namespace liftblas::lapack {

// A triangle as it enters a product or a solve.
struct Triangle {
  DeviceMatrix matrix;
  Uplo uplo;
  Op op = Op::none;
  Diag diag = Diag::non_unit;
};

// A matrix as it enters a product.
struct Term {
  DeviceMatrix matrix;
  Op op = Op::none;
  // Unless it is full, this triangle stands for a Hermitian matrix.
  Uplo uplo = Uplo::full;

  [[nodiscard]] Index rows() const { return op == Op::none ? matrix.rows : matrix.cols; }
  [[nodiscard]] Index cols() const { return op == Op::none ? matrix.cols : matrix.rows; }
  [[nodiscard]] Term adjoint() const {
    return uplo != Uplo::full ? *this : Term{matrix, op == Op::none ? Op::adjoint : Op::none};
  }
};

inline Term hermitian(const DeviceMatrix& triangle, Uplo uplo) { return {triangle, Op::none, uplo}; }

// A tridiagonal matrix. below[i] is at (i + 1, i), and above[i] at (i, i + 1).
struct Bands {
  explicit Bands(Index order) : below(order), diagonal(order), above(order) {}

  std::vector<Number> below;
  std::vector<Number> diagonal;
  std::vector<Number> above;
};

// Runs a routine, such as dgetrf, in the LAPACK that would have served the caller's. False if that lacks it.
using CpuLapack = std::optional<FunctionRef<bool(std::string_view name, std::span<void* const> addresses)>>;

// Which results are verified on the host.
struct Trust {
  bool verifies_all = false;
  Index most_elements = INT64_MAX;
  // The routine's A gets no copy, and must be committed by commit_factors().
  bool resumes_on_cpu = false;
};

// Each step is in the type of its result, and is skipped if it has nothing to do. For real types, an adjoint is a
// transpose.
class Solver : public Script {
 public:
  // Starts the copies of all inputs that the call overwrites.
  Solver(Run& run, Rollback& rollback, const Arguments& arguments, Index budget, Volume volume, Trust trust,
         CpuLapack cpu_lapack);

  using Script::commit;
  using Script::upload;
  DeviceMatrix upload(Name name) { return upload(arguments_.input(name)); }
  void commit(Name name, const DeviceMatrix& from) { commit(arguments_.output(name), from); }
  // Into A, after all other results. `factors` is destroyed outside A's triangle.
  void commit_factors(const DeviceMatrix& factors);
  // An overwritten input as it was. It can be read from the first commit() on.
  [[nodiscard]] const HostBlock& before(Name name) const { return before_.at(name); }

  // LAPACK's relative machine precision.
  [[nodiscard]] double epsilon() const { return is_single(type()) ? 0x1p-24 : 0x1p-53; }
  [[nodiscard]] bool verifies() const { return trust_.verifies_all || most_elements() > trust_.most_elements; }
  // Where double precision is emulated, a factorisation of this order goes by halves, so that nearly all its work is in
  // products. This is the first half, or 0.
  [[nodiscard]] Index first_half(Index order) const;
  // For the log: the first way on the card was given up for another.
  void note_redone(Reason reason) { redone_ = reason; }
  [[nodiscard]] std::optional<Reason> redone() const { return redone_; }

  // The latest of random_columns(), which later checks use again.
  DeviceMatrix& random_columns() { return random_columns_; }

  DeviceMatrix zeros(Index rows, Index cols);
  DeviceMatrix identity(Index rows, Index cols);
  DeviceMatrix copy_of(const DeviceMatrix& from, Op op = Op::none);
  // With zeros beside it.
  DeviceMatrix upper_triangle_of(const DeviceMatrix& from);
  void clear(const DeviceMatrix& matrix) { step(steps::Set{Uplo::full, 0, 0, matrix}, matrix.type); }
  void set_identity(const DeviceMatrix& matrix, Uplo part = Uplo::full) {
    step(steps::Set{part, 0, 1, matrix}, matrix.type);
  }
  void copy(const DeviceMatrix& from, const DeviceMatrix& to, Op op = Op::none, double factor = 1);
  // Row i, or from the right column i, gets what was at sources[i].
  void permute(Side side, std::span<const Index> sources, const DeviceMatrix& matrix);
  // Turns the order of the rows, or of the columns, round.
  void reverse(Side side, const DeviceMatrix& matrix);
  // diag(factors) * matrix, or matrix * diag(factors)
  void scale(Side side, std::span<const Number> factors, const DeviceMatrix& matrix);
  void scale(double factor, const DeviceMatrix& matrix) { copy(matrix, matrix, Op::none, factor); }

  // c = alpha op(a) op(b) + beta c
  void multiply(Op op_a, const DeviceMatrix& a, Op op_b, const DeviceMatrix& b, const DeviceMatrix& c,
                Scalar alpha = one, Scalar beta = zero);
  DeviceMatrix product(const Term& a, const DeviceMatrix& b);
  void multiply(Side side, const Triangle& triangle, const DeviceMatrix& b);
  void solve(Side side, const Triangle& triangle, const DeviceMatrix& b);

  // bands a + beta b, or a bands + beta b
  void multiply(Side side, const Bands& bands, const DeviceMatrix& a, const DeviceMatrix& b, double beta = 0);
  // Of a square matrix, finite or not.
  Bands fetch_bands(const DeviceMatrix& matrix);
  void put_bands(const Bands& bands, const DeviceMatrix& matrix);

  std::vector<Number> column_lengths(const DeviceMatrix& matrix);
  // The largest length of a column. Infinite if one is not finite.
  double longest_column(const DeviceMatrix& matrix);
  // Declines the call unless a matrix that was computed on the card is as far from overflow and underflow as an input
  // must be.
  void require_safe_range(const DeviceMatrix& matrix);

  // Of a column or a row. Declines the call unless they are finite.
  std::vector<Number> fetch_numbers(const DeviceMatrix& vector);
  // `indices` are fetched along with them.
  std::vector<Number> fetch_any_numbers(const DeviceMatrix& vector, const std::pair<DeviceMatrix, void*>& indices = {});
  // Of the routine's type, by columns, in one wait.
  std::vector<std::vector<Number>> fetch_together(std::initializer_list<DeviceMatrix> matrices);
  DeviceMatrix put_numbers(std::span<const Number> numbers);
  DeviceMatrix put_indices(std::span<const Index> indices);
  void put_numbers(std::span<const Number> numbers, const DeviceMatrix& vector);
  // Declines the call if a diagonal element is zero, or so far from 1 that dividing by it is unsafe. Returns them.
  std::vector<Number> require_regular(const DeviceMatrix& triangle) {
    return require_regular(fetch_any_numbers(triangle.diagonal()));
  }
  [[nodiscard]] std::vector<Number> require_regular(std::vector<Number> diagonal) const;

  // A step of the CPU's LAPACK, on an OwnCall with the caller's width of integers. False if there is none to run it.
  // Queued steps go on meanwhile. The caller's signals wait for it, so it must be short.
  [[nodiscard]] bool run_on_cpu(const Arguments& own);

  // The caller's small arguments.
  std::vector<Index> read_integers(Name name);
  void deliver_integers(Name name, std::span<const Index> values);
  void deliver_integer(Name name, Index value) { deliver_integers(name, {&value, 1}); }
  // Only their real parts, if the argument is real.
  void deliver_numbers(Name name, std::span<const Number> values);
  // In a real type the imaginary parts go to an argument of their own.
  void deliver_eigenvalues(Name name, Name imaginary_parts, std::span<const Number> values);

 private:
  void level3(const Call& call, const DeviceMatrix& a, const DeviceMatrix& b, const DeviceMatrix& c);
  void multiply(const Term& a, const DeviceMatrix& b, const DeviceMatrix& c);
  void in_place(Family family, Side side, const Triangle& triangle, const DeviceMatrix& b);
  [[nodiscard]] Op for_type(Op op) const { return op == Op::adjoint && !is_complex(type()) ? Op::transpose : op; }

  const Arguments& arguments_;
  std::map<Name, HostBlock> before_;
  Trust trust_;
  CpuLapack cpu_lapack_;
  std::optional<Reason> redone_;
  DeviceMatrix random_columns_{};
};

// The identity, and the permutation that undoes another.
std::vector<Index> in_order(Index count);
std::vector<Index> inverse_of(std::span<const Index> sources);
std::vector<Index> counted_from_one(std::vector<Index> indices);

constexpr Diag diag_of(Mask mask) { return mask.skips_diagonal ? Diag::unit : Diag::non_unit; }

}  // namespace liftblas::lapack
