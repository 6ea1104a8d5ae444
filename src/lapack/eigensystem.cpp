#include "lapack/eigensystem.hpp"

#include <numeric>

#include "lapack/convention.hpp"
#include "lapack/sketch.hpp"
#include "lapack/sparsity.hpp"

namespace liftblas::lapack {
namespace {

bool are_paired(std::span<const Number> values) {
  for (std::size_t i = 0; i < values.size(); ++i) {
    if (values[i].imag() == 0) continue;
    if (values[i].imag() < 0 || i + 1 == values.size() || values[i + 1] != std::conj(values[i])) return false;
    ++i;
  }
  return true;
}

// Minus the matrix that the vectors take A to, or minus its adjoint.
Bands negated_values(const Eigensystem& system, Op op) {
  Bands bands(system.vectors.cols);
  for (Index i = 0; i < system.vectors.cols; ++i) {
    const Number value = bands.diagonal[i] = -(op == Op::none ? system.values[i] : std::conj(system.values[i]));
    if (system.begins_pair(i)) bands.below[i] = -(bands.above[i] = value.imag());
  }
  return bands;
}

}  // namespace

std::vector<double> vector_lengths(Solver& solver, const Eigensystem& system, const DeviceMatrix& columns) {
  std::vector<double> lengths;
  for (const Number length : solver.column_lengths(columns)) lengths.push_back(length.real());
  for (Index i = 0; i < columns.cols; ++i) {
    if (system.begins_pair(i)) lengths[i] = lengths[i + 1] = magnitude({lengths[i], lengths[i + 1]});
  }
  return lengths;
}

void sort_eigensystem(Solver& solver, Eigensystem& system, std::span<const char> is_selected) {
  std::vector<Index> sources = in_order(system.vectors.cols);
  std::ranges::sort(sources, {}, [&](Index i) {
    return std::tuple(is_selected.empty() || is_selected[i] == 0, -order_key(solver.type(), system.values[i]), i);
  });
  solver.permute(Side::right, sources, system.vectors);
  const std::vector<Number> unsorted = system.values;
  std::ranges::transform(sources, system.values.begin(), [&](Index source) { return unsorted[source]; });
}

GeneralProblem::GeneralProblem(Solver& solver, const Arguments& call, FunctionRef<void(const DeviceMatrix&)> prepare)
    : solver_(solver) {
  // LAPACK then solves each block by itself, and reads the values of a triangle off its diagonal.
  if (falls_into_blocks(solver, call.input(A)) && (!call.has(B) || falls_into_blocks(solver, call.input(B))))
    throw Declined{Reason::cpu_faster};
  a = solver.upload(A);
  verify_transfer(solver, call.input(A), a);
  prepare(a);
  std::tie(longest_in_a_, a_size) = examine(a, largest_in_a_ = solver.largest_in(a));
  if (!call.has(B)) return;
  const DeviceMatrix uploaded = solver.upload(B);
  verify_transfer(solver, call.input(B), uploaded);
  std::tie(longest_in_b_, b_size) =
      examine(b.emplace(solver.copy_of(uploaded)), largest_in_b_ = solver.largest_in(uploaded));
  factors_of_b_ = factor_lu(solver, call.input(B), uploaded);
}

std::pair<double, double> GeneralProblem::examine(const DeviceMatrix& matrix, double largest) {
  const Script::Temporaries temporaries(solver_);
  const Sketch sketch = sketch_of(solver_, {matrix});
  const std::vector<double> cols = row_sizes(solver_, solver_.product({matrix, Op::adjoint}, sketch.x));
  const Grading grading = Grading::of_general(row_sizes(solver_, sketch.image), cols, false);
  if (is_beyond_refining(solver_, grading)) throw Declined{Reason::graded};
  is_uneven_ |= grading.is_uneven();
  zeros_ += grading.zeros;
  const double length = longest_column(solver_, sketch.image);
  if (length == 0) throw Declined{Reason::cpu_faster};
  const DeviceMatrix there_and_back = solver_.product({matrix, Op::adjoint}, sketch.image);
  const double longest = longest_column(solver_, matrix);
  return {longest, checked_size(std::max(longest, longest_column(solver_, there_and_back) / length), largest)};
}

// All other checks rest on it.
double GeneralProblem::checked_size(double size, double largest) const {
  require_accuracy(size <= 2 * to_double(a.rows) * largest);
  return size;
}

// The vectors are always found, since nothing else can vouch for the values.
Eigensystem GeneralProblem::solve() {
  const Index n = a.rows;
  const bool is_real = !is_complex(a.type);
  Eigensystem system{{}, solver_.scratch(n, n)};
  const Script::Temporaries temporaries(solver_);
  const DeviceMatrix plain = solver_.copy_of(a), on_card = solver_.scratch((is_real ? 2 : 1) * n, 1);
  if (factors_of_b_) {
    solve_lu(solver_, *factors_of_b_, Op::none, plain);
    solver_.require_safe_range(plain);
  }
  const double size = b ? longest_column(solver_, plain) : a_size;
  const std::vector<Number> diagonal = solver_.fetch_numbers(plain.diagonal());
  // The card's solver works on the host, too.
  require_host_memory(2 * n * n * a.element_size);
  require_accuracy(solver_.step(steps::Geev{plain, on_card.data(), system.vectors}).info == 0);
  std::vector<Number>& values = system.values = solver_.fetch_any_numbers(on_card);
  for (Index i = 0; is_real && i < n; ++i) values[i].imag(values[n + i].real());
  values.resize(static_cast<std::size_t>(n));
  require_accuracy(std::ranges::all_of(values, is_finite) && (!is_real || are_paired(values)));

  // One pair could be there twice, in the place of another.
  const double norm = std::max(size, magnitude(std::ranges::max(values, {}, magnitude)));
  const Number missing = std::reduce(diagonal.begin(), diagonal.end()) - std::reduce(values.begin(), values.end());
  require_accuracy(magnitude(missing) <= 2 * rounding_limit(solver_, n) * norm * std::sqrt(to_double(n)));
  if (!b) a_size = checked_size(norm, largest_in_a_);

  std::vector<Number> factors;
  for (const double length : vector_lengths(solver_, system, system.vectors)) {
    require_accuracy(0.01 < length && length < 100);
    factors.emplace_back(1 / length);
  }
  solver_.scale(Side::right, factors, system.vectors);
  return system;
}

DeviceMatrix GeneralProblem::times_b(const DeviceMatrix& vectors, Op op) const {
  return b ? solver_.product({*b, op}, vectors) : solver_.copy_of(vectors);
}

DeviceMatrix GeneralProblem::residuals(const Eigensystem& system, const DeviceMatrix& images, Op op) const {
  const DeviceMatrix all = solver_.product({a, op}, system.vectors);
  solver_.multiply(Side::right, negated_values(system, op), images, all, 1);
  return all;
}

// Where one direction dominates a matrix, as in data that are not centred, LAPACK's errors in the other values are far
// below its norm. The card's solver is alike for one matrix. For a pencil we must see to that.
double GeneralProblem::error_of(const Eigensystem& system, Op op) const {
  const Script::Temporaries temporaries(solver_);
  const DeviceMatrix images = times_b(system.vectors, op);
  const std::vector<double> lengths = vector_lengths(solver_, system, system.vectors),
                            of_images = b ? vector_lengths(solver_, system, images) : lengths,
                            errors = vector_lengths(solver_, system, residuals(system, images, op));
  double largest = 0;
  for (Index i = 0; i < a.rows; ++i) {
    const double of_b = std::clamp(of_images[i] / lengths[i], longest_in_b_, b_size);
    const double error =
        errors[i] / lengths[i] / (b ? std::max(longest_in_a_, magnitude(system.values[i]) * of_b) : a_size);
    if (!std::isfinite(error) || !std::isfinite(lengths[i])) return INFINITY;
    largest = std::max(largest, error);
  }
  return largest;
}

// With (B V)^-1 A V = D + F, the vectors become V (I + Z), where Z D - D Z is what F has beside D's blocks.
bool GeneralProblem::improve(Eigensystem& system) const {
  const Script::Temporaries temporaries(solver_);
  const DeviceMatrix images = times_b(system.vectors, Op::none), f = residuals(system, images, Op::none);
  if (!std::isfinite(solver_.longest_column(images))) return false;
  const std::optional<LuFactors> lu = factor_any_lu(solver_, images);
  if (!lu) return false;
  solve_lu(solver_, *lu, Op::none, f);

  std::vector<Number> parts = system.values;
  for (Index i = 0; !is_complex(a.type) && i < a.rows; ++i) parts.emplace_back(system.values[i].imag());
  const DeviceMatrix z = images;
  solver_.step(steps::Gaps{f, solver_.put_numbers(parts).data(), z});
  const Bands change = solver_.fetch_bands(f);
  for (Index i = 0; i < a.rows; ++i) {
    if (!system.begins_pair(i)) {
      system.values[i] += change.diagonal[i];
      continue;
    }
    const Number twice((change.diagonal[i] + change.diagonal[i + 1]).real(),
                       (change.above[i] - change.below[i]).real());
    if ((system.values[i] + twice / 2.0).imag() > 0) system.values[i] += twice / 2.0;
    system.values[i + 1] = std::conj(system.values[i]);
    ++i;
  }
  solver_.copy(system.vectors, f);
  solver_.multiply(Op::none, f, Op::none, z, system.vectors, one, one);
  return std::ranges::all_of(system.values, is_finite);
}

void GeneralProblem::polish(Eigensystem& system) const {
  constexpr int most_steps = 3;
  double error = error_of(system);
  for (int step = 0; step < most_steps && (step == 0 || error > rounding_limit(solver_, a.rows) / 32); ++step) {
    const Script::Temporaries temporaries(solver_);
    Eigensystem better{system.values, solver_.copy_of(system.vectors)};
    const double new_error = improve(better) ? error_of(better) : INFINITY;
    if (!(new_error < error)) return;
    solver_.copy(better.vectors, system.vectors);
    system.values = better.values;
    if (4 * new_error > std::exchange(error, new_error)) return;
  }
}

void GeneralProblem::require_right(const Eigensystem& system) const {
  const double error = error_of(system), usual = rounding_limit(solver_, a.rows);
  // The QR iteration rounds each element many times. A pencil's vectors have been polished, and show whether that
  // worked.
  require_accuracy(error <= (b ? usual / 8 : 2 * usual));
  // Nothing refines a general matrix's small values, nor a pencil's large ones.
  const double least = std::max(error, usual / 32) / negligible_error(solver_);
  const auto is_lost = [&](Number value) {
    const auto [smaller, larger] = std::minmax({magnitude(value) * b_size, a_size});
    return smaller < least * larger;
  };
  if (is_uneven_ && std::ranges::count_if(system.values, is_lost) > zeros_) throw Declined{Reason::graded};
}

DeviceMatrix GeneralProblem::images(const Eigensystem& system) const {
  const DeviceMatrix all = times_b(system.vectors, Op::none);
  if (!b) return all;
  const Script::Temporaries temporaries(solver_);
  Bands of_a(a.rows);
  std::vector<Number> of_b;
  for (Index i = 0; i < a.rows; ++i) of_b.push_back(1.0 - (of_a.diagonal[i] = is_large(system.values[i]) ? 1 : 0));
  solver_.scale(Side::right, of_b, all);
  solver_.multiply(Side::right, of_a, solver_.product({a}, system.vectors), all, 1);
  return all;
}

DeviceMatrix GeneralProblem::left_vectors(const Eigensystem& system) const {
  const Eigensystem left{system.values, solver_.identity(a.rows, a.rows)};
  const Script::Temporaries temporaries(solver_);
  const DeviceMatrix basis = images(system);
  require_accuracy(std::isfinite(solver_.longest_column(basis)));
  const std::optional<LuFactors> lu = factor_any_lu(solver_, basis);
  if (!lu) throw Declined{Reason::inaccurate};
  solve_lu(solver_, *lu, Op::adjoint, left.vectors);
  require_accuracy(error_of(left, Op::adjoint) <= shortcut_limit());
  return left.vectors;
}

Effort effort_of_general(double order, Stage on_cpu, bool is_shortcut) {
  const double cube = order * order * order, more = is_shortcut ? 1 : 0;
  // Its triangular solves and its trips to the host take as long as so many steps of a product.
  const Stage products{&CostModel::product, (2 + 28 * more) * cube, more * (6000 + 10 * order)};
  return {.on_cpu = {on_cpu},
          .on_gpu = {Stage{&CostModel::schur, 18 * cube, order},
                     checking(order, order),
                     products,
                     {&CostModel::qr, 6 * more * cube, 2 * order}},
          .on_card = (5 + 7 * more) * order * order,
          .is_shortcut = is_shortcut};
}

Stage reducing_pencil(const Arguments& call, double factor) {
  const double n = to_double(call[N]), rotations = call.symbol().name().ends_with('3') ? 5 : 15;
  return {&CostModel::rotations, factor * rotations * n * n * n, n};
}

}  // namespace liftblas::lapack
