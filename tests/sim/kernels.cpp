// Plain loops, independent of any BLAS: one would call back into liftblas.
#include "tests/sim/kernels.hpp"

#include <algorithm>
#include <bit>
#include <limits>
#include <vector>

#include "blas/shape.hpp"

namespace liftblas::sim {
namespace {

template <class T>
class Kernel {
 public:
  Kernel(const liftblas_operation& operation, int input_bits)
      : op_(operation),
        input_bits_(input_bits),
        alpha_(from_scalar<T>({op_.alpha[0], op_.alpha[1]})),
        beta_(from_scalar<T>({op_.beta[0], op_.beta[1]})) {}

  void run_with(Corruption corruption) {
    if (corruption == missing_panel) missing_ = {op_.k / 4, op_.k / 4 + ceil_div(op_.k, 4)};
    std::vector<T> stale(corruption == stale_block ? op_.m * ceil_div(op_.n, 2) : 0);
    for (Index i = 0; i < std::ssize(stale); ++i) stale[i] = nth(i);
    run();
    for (Index i = 0; i < std::ssize(stale); ++i) nth(i) = stale[i];
    if (corruption == one_element) nth(0) += RealOf<T>{1};
    if (corruption == huge_element) nth(0) = huge_value<RealOf<T>>;
    for (Index i = 0; corruption == zeros && i < op_.m * op_.n; ++i) nth(i) = T{};
    const Index half = op_.n > 1 ? op_.n / 2 * op_.m : op_.m / 2;
    for (Index i = 0; corruption == swapped_blocks && i < half; ++i) std::swap(nth(i), nth(i + half));
  }

  void run() {
    const auto b = [&](Index row, Index col) { return element(op_.b, op_.ldb, op_.trans_b, row, col); };
    if (op_.kernel == LIFTBLAS_KERNEL_GEMM) {
      return multiply([&](Index row, Index col) { return element(op_.a, op_.lda, op_.trans_a, row, col); }, b);
    }
    if (op_.kernel == LIFTBLAS_KERNEL_TRMM || op_.kernel == LIFTBLAS_KERNEL_TRSM) return in_place();
    const auto a = [&](Index row, Index col) { return symmetric(row, col); };
    op_.side == 'L' ? multiply(a, b) : multiply(b, a);
  }

 private:
  T& c(Index row, Index col) { return static_cast<T*>(op_.c)[row + col * op_.ldc]; }
  T& nth(Index i) { return c(i % op_.m, i / op_.m); }
  [[nodiscard]] bool is_missing(Index term) const { return missing_.contains({term, term + 1}); }

  static T element(const void* matrix, Index ld, char trans, Index row, Index col) {
    const T value = static_cast<const T*>(matrix)[trans == 'N' ? row + col * ld : col + row * ld];
    return trans == 'C' ? conjugate(value) : value;
  }

  [[nodiscard]] T as_read(T value) const {
    using Real = RealOf<T>;
    using Bits = std::conditional_t<sizeof(Real) == 4, std::uint32_t, std::uint64_t>;
    const int dropped = std::numeric_limits<Real>::digits - std::max(input_bits_, 1);
    if (dropped <= 0) return value;
    const auto rounded = [&](Real part) {
      const Bits last = Bits{1} << dropped;
      return std::isfinite(part) ? std::bit_cast<Real>((std::bit_cast<Bits>(part) + last / 2) & ~(last - 1)) : part;
    };
    return from_scalar<T>({rounded(std::real(value)), rounded(std::imag(value))});
  }

  [[nodiscard]] T symmetric(Index row, Index col) const {
    const bool is_hermitian = op_.kernel == LIFTBLAS_KERNEL_HEMM;
    const bool is_stored = op_.uplo == 'L' ? row >= col : row <= col;
    const T value = element(op_.a, op_.lda, is_stored ? 'N' : is_hermitian ? 'C' : 'T', row, col);
    return is_hermitian && row == col ? T(std::real(value)) : value;
  }

  void store(Index row, Index col, T sum) { c(row, col) = alpha_ * sum + (beta_ == T{} ? T{} : beta_ * c(row, col)); }

  template <class Left, class Right>
  void multiply(const Left& left, const Right& right) {
    const Index m = op_.m;
    // A dot product, which may have billions of terms.
    if (m == 1 && op_.n == 1 && missing_.empty() && input_bits_ == all_bits) {
      T sum{};
      for (Index term = 0; term < op_.k; ++term) sum += left(0, term) * right(term, 0);
      return store(0, 0, sum);
    }
    std::vector<T> packed(m * op_.k);
    for (Index term = 0; term < op_.k; ++term) {
      for (Index row = 0; row < m; ++row) packed[row + term * m] = as_read(left(row, term));
    }
    std::vector<T> sums(m);
    for (Index col = 0; col < op_.n; ++col) {
      std::ranges::fill(sums, T{});
      for (Index term = 0; term < op_.k; ++term) {
        if (is_missing(term)) continue;
        const T factor = as_read(right(term, col));
        for (Index row = 0; row < m; ++row) sums[row] += packed[row + term * m] * factor;
      }
      for (Index row = 0; row < m; ++row) store(row, col, sums[row]);
    }
  }

  // As if A stood on the left.
  void in_place() {
    const bool is_left = op_.side == 'L';
    const bool solves = op_.kernel == LIFTBLAS_KERNEL_TRSM;
    const bool is_lower = ((op_.uplo == 'L') == (op_.trans_a == 'N')) == is_left;
    const auto a = [&](Index i, Index j) {
      return element(op_.a, op_.lda, op_.trans_a, is_left ? i : j, is_left ? j : i);
    };
    for (Index system = 0; system < (is_left ? op_.n : op_.m); ++system) {
      const auto x = [&](Index i) -> T& { return is_left ? c(i, system) : c(system, i); };
      for (Index step = 0; step < op_.k; ++step) {
        const Index i = is_lower == solves ? step : op_.k - 1 - step;
        T sum{};
        for (Index j = is_lower ? 0 : i + 1; j < (is_lower ? i : op_.k); ++j)
          sum += is_missing(j) ? T{} : a(i, j) * x(j);
        const T diagonal = op_.diag == 'U' ? T(1) : a(i, i);
        x(i) = solves ? (alpha_ * x(i) - sum) / diagonal : alpha_ * (diagonal * x(i) + sum);
      }
    }
  }

  const liftblas_operation& op_;
  int input_bits_;
  Range missing_;
  T alpha_;
  T beta_;
};

}  // namespace

void compute(const liftblas_operation& operation, int input_bits, std::optional<Corruption> corruption) {
  with_type(static_cast<Type>(std::string_view("sdcz").find(operation.type)), [&]<class T>(T) {
    Kernel<T> kernel(operation, input_bits);
    corruption ? kernel.run_with(*corruption) : kernel.run();
  });
}

}  // namespace liftblas::sim
