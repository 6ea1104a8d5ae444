#include "tests/sim/solver.hpp"

#include <cstring>

#include "tests/sim/netlib.hpp"

namespace liftblas::sim {
namespace {

steps::Matrix result_of(const AnyStep& step) {
  return step.visit([&](const auto& own) { return own.operands(step.type)[0].place; });
}

liftblas_step_outcome simulate_any(const AnyStep& step) {
  return step.visit([&](const auto& own) { return simulate(step.type, own); });
}

template <class T>
liftblas_step_outcome simulate_corrupted(const AnyStep& step, Corruption corruption) {
  using Real = RealOf<T>;
  const Matrix<T> result(result_of(step));
  const auto nth = [&](Index i) -> T& { return result(i % result.rows, i / result.rows); };
  const Index count = Index{result.rows} * result.cols;
  std::vector<T> stale(corruption == stale_block ? result.rows * Index{(result.cols + 1) / 2} : 0);
  for (Index i = 0; i < std::ssize(stale); ++i) stale[i] = nth(i);
  const liftblas_step_outcome outcome = simulate_any(step);
  for (Index i = 0; i < std::ssize(stale); ++i) nth(i) = stale[i];
  if (corruption == one_element) nth(0) += Real{1};
  if (corruption == huge_element) nth(0) = huge_value<Real>;
  for (Index i = 0; corruption == zeros && i < count; ++i) nth(i) = {};
  for (Index i = count / 4; corruption == missing_panel && i < count / 4 + (count + 3) / 4; ++i) nth(i) = {};
  const Index half = result.cols > 1 ? Index{result.cols / 2} * result.rows : result.rows / 2;
  for (Index i = 0; corruption == swapped_blocks && i < half; ++i) std::swap(nth(i), nth(i + half));
  return outcome;
}

template <class T>
void spoil(const Matrix<T>& vectors, const steps::Operand& spectrum, SpectralFault fault) {
  const int n = vectors.cols;
  const bool is_general = spectrum.form == steps::numbers;
  T* const numbers = static_cast<T*>(spectrum.place.data);
  const std::span values(static_cast<RealOf<T>*>(spectrum.place.data), is_general ? 2 * n : n);
  if (fault == skewed_vector) skew(vectors);
  if (fault == shifted_value) values[n / 2] += std::max(std::abs(values.front()), std::abs(values[n - 1])) / 1000;
  if (fault == reversed_values) std::reverse(values.begin(), values.begin() + n);
  if (fault != repeated_pair) return;
  const bool has_pairs = is_general && !is_complex_v<T>;
  const int count = has_pairs && values[n] != 0 ? 2 : 1;
  for (int i = 0; i < count; ++i) {
    std::copy_n(&vectors(0, i), n, &vectors(0, count + i));
    if (is_general) numbers[count + i] = numbers[i];
    if (has_pairs) values[n + count + i] = values[n + i];
    if (!is_general) values[1] = values[0];
  }
}

}  // namespace

std::size_t workspace_for(const AnyStep& step) {
  return step.visit([&]<class Step>(const Step& own) -> std::size_t {
    if (Step::traits.needs == steps::Needs::nothing) return 0;
    const Index matrices = std::is_same_v<Step, steps::Geev>               ? 1
                           : Step::traits.needs == steps::Needs::iteration ? 4
                                                                           : 0;
    return (matrices * own.a.rows * own.a.cols + own.a.rows + own.a.cols) * element_size(step.type);
  });
}

bool has_fit_input(const AnyStep& step) {
  bool is_fit = true;
  step.for_each_operand([&](const steps::Operand& operand) {
    if (operand.use == steps::written || step.needs() == steps::Needs::nothing) return;
    with_type(step.type, [&]<class T>(T) {
      Matrix<T>(operand.place).each([&](int row, int col, T value) {
        is_fit &= !operand.mask.holds(row, col) || (std::isfinite(std::real(value)) && std::isfinite(std::imag(value)));
      });
    });
  });
  return is_fit;
}

liftblas_step_outcome solve(const AnyStep& step, std::optional<Corruption> corruption) {
  if (step.workspace_bytes != 0) std::memset(step.workspace, 0xFF, step.workspace_bytes);  // NaN
  if (!corruption) return simulate_any(step);
  const Type type = step.visit([&](const auto& own) { return own.operands(step.type)[0].number_type(step.type); });
  const bool gives_indices =
      step.visit([&](const auto& own) { return own.operands(step.type)[0].form == steps::indices; });
  return with_type(gives_indices ? Type::d : type,
                   [&]<class T>(T) { return simulate_corrupted<T>(step, *corruption); });
}

void spoil_spectrum(const AnyStep& step, SpectralFault fault) {
  step.for_each_operand([&](const steps::Operand& operand) {
    if (operand.form != steps::matrix)
      with_type(step.type, [&]<class T>(T) { spoil(Matrix<T>(result_of(step)), operand, fault); });
  });
}

}  // namespace liftblas::sim
