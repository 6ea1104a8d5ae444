#include "tests/sim/solver.hpp"

#include <cmath>
#include <cstring>
#include <limits>
#include <span>
#include <string_view>

#include "cuda/module/math_mode.hpp"
#include "tests/sim/netlib.hpp"

namespace liftblas::sim {
namespace {

Type type_in(const liftblas_step& step) { return static_cast<Type>(std::string_view("sdcz").find(step.type)); }
bool is_svd(const liftblas_step& step) { return step.kind == LIFTBLAS_STEP_GESVD || step.kind == LIFTBLAS_STEP_GESVDP; }

Index vector_bytes(const liftblas_step& step) {
  const Index size = element_size(type_in(step));
  const Index real_size = element_size(real_type(type_in(step)));
  const Index order = std::min(step.a.rows, step.a.cols);
  switch (step.kind) {
    case LIFTBLAS_STEP_SCALE: return size * (step.side == 'L' ? step.a.rows : step.a.cols);
    case LIFTBLAS_STEP_GETRF:
    case LIFTBLAS_STEP_GETRS: return order * Index{sizeof(Index)};
    case LIFTBLAS_STEP_GEQRF:
    case LIFTBLAS_STEP_ORMQR: return order * size;
    case LIFTBLAS_STEP_ORGQR: return step.reflectors * size;
    case LIFTBLAS_STEP_SYEVD:
    case LIFTBLAS_STEP_GESVD:
    case LIFTBLAS_STEP_GESVDP: return order * real_size;
    case LIFTBLAS_STEP_GEEV: return 2 * order * real_size;
    default: return 0;
  }
}

template <class T>
bool is_finite(const T& value) {
  return std::isfinite(std::real(value)) && std::isfinite(std::imag(value));
}

template <class T>
class Step {
  using Real = RealOf<T>;
  using Lapack = Netlib<T>;
  static constexpr Real epsilon = std::numeric_limits<Real>::epsilon();
  static constexpr Real nan = std::numeric_limits<Real>::quiet_NaN();

 public:
  explicit Step(const liftblas_step& step) : step_(step), a_(step.a), b_(step.b), c_(step.c) {}

  [[nodiscard]] bool has_fit_input() const {
    bool is_fit = true;
    a_.each([&](int row, int col, T value) { is_fit &= !reads(row, col) || is_finite(value); });
    if (step_.kind == LIFTBLAS_STEP_GETRS || step_.kind == LIFTBLAS_STEP_ORMQR)
      b_.each([&](int, int, T value) { is_fit &= is_finite(value); });
    if (step_.kind == LIFTBLAS_STEP_ORGQR || step_.kind == LIFTBLAS_STEP_ORMQR)
      is_fit &= std::ranges::all_of(vector<T>(), is_finite<T>);
    if (step_.kind == LIFTBLAS_STEP_GETRS)
      is_fit &= std::ranges::all_of(vector<Index>(), [&](Index pivot) { return pivot >= 1 && pivot <= a_.rows; });
    return is_fit;
  }

  liftblas_step_outcome run_with(std::optional<Corruption> corruption) {
    const bool fills_b = step_.kind == LIFTBLAS_STEP_COPY || step_.kind == LIFTBLAS_STEP_GETRS ||
                         step_.kind == LIFTBLAS_STEP_ORMQR || step_.kind > LIFTBLAS_STEP_SYEVD;
    if (!corruption) {
      outcome_.info = run();
    } else {
      run_and_spoil(fills_b ? b_ : a_, *corruption);
    }
    return outcome_;
  }

  void spoil_spectrum(SpectralFault fault) const {
    const Matrix<T>& vectors = step_.kind == LIFTBLAS_STEP_SYEVD ? a_ : b_;
    const std::span<Real> values = vector<Real>();
    const int n = a_.cols;
    const bool is_general = step_.kind == LIFTBLAS_STEP_GEEV;
    if (fault == skewed_vector) skew(vectors);
    if (fault == shifted_value) values[n / 2] += std::max(std::abs(values.front()), std::abs(values[n - 1])) / 1000;
    if (fault == reversed_values) std::reverse(values.begin(), values.begin() + n);
    if (fault != repeated_pair) return;
    const bool has_pairs = is_general && !is_complex_v<T>;
    const int count = has_pairs && values[n] != 0 ? 2 : 1;
    for (int i = 0; i < count; ++i) {
      std::copy_n(&vectors(0, i), n, &vectors(0, count + i));
      if (is_general) vector<T>()[count + i] = vector<T>()[i];
      if (has_pairs) values[n + count + i] = values[n + i];
      if (!is_general) values[1] = values[0];
    }
  }

 private:
  template <class Element>
  [[nodiscard]] std::span<Element> vector() const {
    return {static_cast<Element*>(step_.vector), static_cast<std::size_t>(vector_bytes(step_)) / sizeof(Element)};
  }

  [[nodiscard]] bool reads(int row, int col) const {
    switch (step_.kind) {
      case LIFTBLAS_STEP_POTRF:
      case LIFTBLAS_STEP_SYEVD: return step_.uplo == 'L' ? row >= col : row <= col;
      case LIFTBLAS_STEP_ORGQR: return row > col && col < step_.reflectors;
      case LIFTBLAS_STEP_ORMQR: return row > col;
      default: return cuda::needs_cusolver(step_);
    }
  }

  void run_and_spoil(const Matrix<T>& result, Corruption corruption) {
    const auto nth = [&](Index i) -> T& { return result(i % result.rows, i / result.rows); };
    const Index count = Index{result.rows} * result.cols;
    std::vector<T> stale(corruption == stale_block ? result.rows * Index{(result.cols + 1) / 2} : 0);
    for (Index i = 0; i < std::ssize(stale); ++i) stale[i] = nth(i);
    outcome_.info = run();
    for (Index i = 0; i < std::ssize(stale); ++i) nth(i) = stale[i];
    if (corruption == one_element) nth(0) += Real{1};
    if (corruption == huge_element) nth(0) = huge_value<Real>;
    for (Index i = 0; corruption == zeros && i < count; ++i) nth(i) = {};
    for (Index i = count / 4; corruption == missing_panel && i < count / 4 + (count + 3) / 4; ++i) nth(i) = {};
    const Index half = result.cols > 1 ? Index{result.cols / 2} * result.rows : result.rows / 2;
    for (Index i = 0; corruption == swapped_blocks && i < half; ++i) std::swap(nth(i), nth(i + half));
  }

  int run() {
    T* const numbers = vector<T>().data();
    switch (step_.kind) {
      case LIFTBLAS_STEP_CLEAR: a_.each([](int, int, T& value) { value = T{}; }); return 0;
      case LIFTBLAS_STEP_IDENTITY: a_.each([](int row, int col, T& value) { value = T(row == col ? 1 : 0); }); return 0;
      case LIFTBLAS_STEP_COPY: copy(a_, b_, step_.trans); return 0;
      case LIFTBLAS_STEP_SCALE:
        a_.each([&](int row, int col, T& value) { value *= numbers[step_.side == 'L' ? row : col]; });
        return 0;
      case LIFTBLAS_STEP_GETRF: return getrf();
      case LIFTBLAS_STEP_GETRS: return getrs();
      case LIFTBLAS_STEP_POTRF: return potrf();
      case LIFTBLAS_STEP_GEQRF: return geqrf();
      case LIFTBLAS_STEP_ORGQR: return Lapack::orgqr(a_, step_.reflectors, numbers);
      case LIFTBLAS_STEP_ORMQR: return Lapack::ormqr(step_.side, step_.trans, a_, numbers, b_);
      case LIFTBLAS_STEP_SYEVD: return syevd();
      case LIFTBLAS_STEP_GESVD: return gesvd(c_);
      case LIFTBLAS_STEP_GESVDP: return gesvdp();
      default: return geev();
    }
  }

  static void copy(const Matrix<T>& from, const Matrix<T>& to, char trans) {
    from.each([&](int row, int col, T value) {
      (trans == 'N' ? to(row, col) : to(col, row)) = trans == 'C' ? conjugate(value) : value;
    });
  }

  void destroy_input() {
    a_.each([&](int row, int col, T& value) { value = reads(row, col) ? T(nan) : value; });
  }

  static void negate_even_columns(const Matrix<T>& vectors) {
    vectors.each([](int, int col, T& value) { value = col % 2 == 0 ? -value : value; });
  }

  static void skew(const Matrix<T>& vectors) {
    for (int row = 0; row < vectors.rows; ++row) vectors(row, 0) += vectors(row, 1) / Real{8};
  }

  // The fast solvers' errors go with the largest value, and can put values that are equal to rounding out of order.
  void blur_values() const {
    const std::span<Real> values = vector<Real>();
    if (values.size() < 16) return;
    const Real largest = std::max(std::abs(values.front()), std::abs(values.back()));
    for (std::size_t i = 0; i < values.size(); ++i) values[i] += static_cast<Real>(i * 7 % 5) * epsilon * largest / 2;
  }

  [[nodiscard]] std::vector<T> packed_input() const {
    std::vector<T> elements;
    a_.each([&](int, int, T value) { elements.push_back(value); });
    return elements;
  }

  // The card rounds otherwise than the CPU, and so gets past pivots that stop LAPACK.
  template <class Factor, class Nudge>
  int factor_with_luck(const Factor& factor, const Nudge& nudge) {
    const std::vector<T> input = packed_input();
    if (factor() == 0) return 0;
    a_.each([&](int row, int col, T& value) {
      value = input[row + col * Index{a_.rows}] * (1 + epsilon * nudge(row, col));
    });
    return factor();
  }

  int getrf() {
    std::vector<int> pivots(vector<Index>().size());
    const int info =
        factor_with_luck([&] { return Lapack::getrf(a_, pivots.data()); },
                         [](int row, int col) { return static_cast<Real>((row * 7 + col) * (col + 3) % 5 - 2); });
    std::ranges::copy(pivots, vector<Index>().begin());
    return info;
  }

  int getrs() {
    std::vector<int> pivots(a_.rows);
    std::ranges::copy(vector<Index>(), pivots.begin());
    return Lapack::getrs(step_.trans, a_, pivots.data(), b_);
  }

  int potrf() {
    const int info = factor_with_luck([&] { return Lapack::potrf(step_.uplo, a_); },
                                      [](int row, int col) { return static_cast<Real>(row == col ? 4 : 0); });
    if (info == 0) return 0;
    a_.each([&](int row, int col, T& value) {
      value = reads(row, col) && std::max(row, col) >= info - 1 ? T(nan) : value;
    });
    return info;
  }

  // cuSOLVER sums a column's squares without scaling them.
  int geqrf() {
    std::vector<Real> squares(a_.cols);
    std::vector<bool> is_zero(a_.cols, true);
    a_.each([&](int, int col, T value) {
      squares[col] += std::real(value) * std::real(value) + std::imag(value) * std::imag(value);
      if (value != T{}) is_zero[col] = false;
    });
    const std::span<T> tau = vector<T>();
    const int info = Lapack::geqrf(a_, tau.data());
    for (int col = 0; col < std::ssize(tau); ++col) {
      if (!is_zero[col] && !std::isnormal(squares[col])) tau[col] = T{};
    }
    return info;
  }

  // Its reduction does not scale a column's squares either.
  int syevd() {
    std::vector<T> input = packed_input();
    const bool underflows =
        std::ranges::any_of(Lapack::sytd2(step_.uplo, Matrix<T>({input.data(), a_.rows, a_.rows, a_.rows})),
                            [](Real norm) { return norm != 0 && !std::isnormal(norm * norm); });
    const int info = Lapack::syevd(step_.uplo, a_, vector<Real>().data());
    negate_even_columns(a_);
    blur_values();
    if (underflows) skew(a_);
    return info;
  }

  int gesvd(const Matrix<T>& vt) {
    const int info = Lapack::gesvd(a_, vector<Real>().data(), b_, vt);
    destroy_input();
    negate_even_columns(b_);
    vt.each([](int row, int, T& value) { value = row % 2 == 0 ? -value : value; });
    return info;
  }

  int gesvdp() {
    std::vector<T> elements(Index{a_.cols} * a_.cols, T(nan));
    const Matrix<T> vt({elements.data(), a_.cols, a_.cols, a_.cols});
    const int info = gesvd(vt);
    copy(vt, c_, 'C');
    // cuSOLVER works in the gaps between the vectors, too.
    for (const liftblas_matrix& vectors : {step_.b, step_.c}) {
      for (Index col = 1; col < vectors.cols; ++col)
        std::fill_n(static_cast<T*>(vectors.data) + (col - 1) * vectors.ld + vectors.rows, vectors.ld - vectors.rows,
                    nan);
    }
    const std::span<Real> values = vector<Real>();
    const bool is_regular = values.front() == 0 || values.back() / values.front() > 2 * epsilon;
    blur_values();
    if (is_regular) return info;
    const Real shift = (a_.cols < 8 ? 10 * epsilon : std::sqrt(epsilon)) * values.front();
    for (Real& value : values) value += shift;
    outcome_.perturbation = std::max<double>(shift, std::numeric_limits<double>::min());
    return info;
  }

  int geev() {
    const int n = a_.rows;
    T* const values = vector<T>().data();
    const int info = Lapack::geev(a_, values, b_);
    destroy_input();
    if (info != 0) return info;
    const auto exchange = [&](int i, int j) {
      std::swap(values[i], values[j]);
      if (!is_complex_v<T>) std::swap(values[n + i], values[n + j]);
      std::swap_ranges(&b_(0, i), &b_(0, i) + n, &b_(0, j));
    };
    // In reverse, but each conjugate pair keeps its order.
    for (int i = 0; i < n / 2; ++i) exchange(i, n - 1 - i);
    for (int i = 0; !is_complex_v<T> && i + 1 < n; ++i) {
      if (values[n + i] == T{}) continue;
      exchange(i, i + 1);
      ++i;
    }
    b_.each([](int, int, T& value) { value = -value; });
    return 0;
  }

  const liftblas_step& step_;
  Matrix<T> a_, b_, c_;
  liftblas_step_outcome outcome_{};
};

}  // namespace

const char* objection_to(const liftblas_step& step) {
  if (is_svd(step) && step.a.rows < step.a.cols) return "the SVD of a wide matrix";
  return cuda::objection_to_precision(step);
}

std::size_t workspace_for(const liftblas_step& step) {
  if (!cuda::needs_cusolver(step) || step.kind == LIFTBLAS_STEP_GETRS) return 0;
  const Index matrices = step.kind == LIFTBLAS_STEP_GEEV ? 1 : step.kind >= LIFTBLAS_STEP_SYEVD ? 4 : 0;
  return (matrices * step.a.rows * step.a.cols + step.a.rows + step.a.cols) * element_size(type_in(step));
}

std::vector<Region> regions_of(const liftblas_step& step) {
  std::vector<Region> regions{{step.vector, static_cast<std::size_t>(vector_bytes(step))},
                              {step.workspace, step.workspace_bytes}};
  for (const liftblas_matrix& matrix : {step.a, step.b, step.c}) {
    const Index elements = matrix.rows > 0 && matrix.cols > 0 ? (matrix.cols - 1) * matrix.ld + matrix.rows : 0;
    regions.push_back({matrix.data, static_cast<std::size_t>(elements * element_size(type_in(step)))});
  }
  std::erase_if(regions, [](const Region& region) { return region.bytes == 0; });
  return regions;
}

bool has_fit_input(const liftblas_step& step) {
  return with_type(type_in(step), [&]<class T>(T) { return Step<T>(step).has_fit_input(); });
}

liftblas_step_outcome solve(const liftblas_step& step, std::optional<Corruption> corruption) {
  if (step.workspace_bytes != 0) std::memset(step.workspace, 0xFF, step.workspace_bytes);  // NaN
  return with_type(type_in(step), [&]<class T>(T) { return Step<T>(step).run_with(corruption); });
}

void spoil_spectrum(const liftblas_step& step, SpectralFault fault) {
  with_type(type_in(step), [&]<class T>(T) { Step<T>(step).spoil_spectrum(fault); });
}

}  // namespace liftblas::sim
