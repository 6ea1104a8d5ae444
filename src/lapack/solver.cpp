#include "lapack/solver.hpp"

#include <cmath>
#include <cstring>
#include <numeric>

#include "blas/emulation.hpp"
#include "blas/kernel.hpp"

namespace liftblas::lapack {
namespace {

// Level-3 kernels take sizes of 32 bits.
constexpr Index largest_extent = INT32_MAX / 16;

std::vector<std::byte> as_bytes_of(Type type, std::span<const Number> numbers) {
  std::vector<std::byte> bytes(numbers.size() * element_size(type));
  with_type(type, [&]<class T>(T) {
    std::ranges::transform(numbers, reinterpret_cast<T*>(bytes.data()),
                           [](Number number) { return from_scalar<T>(to_scalar(number)); });
  });
  return bytes;
}

// Of a square matrix, as rows.
std::array<DeviceMatrix, 3> bands_of(const DeviceMatrix& matrix) {
  const Range first{0, matrix.rows - 1}, last{1, matrix.rows};
  return {matrix.block({last, first}).diagonal(), matrix.diagonal(), matrix.block({first, last}).diagonal()};
}

}  // namespace

std::vector<Index> in_order(Index count) {
  std::vector<Index> sources(static_cast<std::size_t>(count));
  std::iota(sources.begin(), sources.end(), 0);
  return sources;
}

std::vector<Index> inverse_of(std::span<const Index> sources) {
  std::vector<Index> inverse(sources.size());
  for (Index i = 0; i < std::ssize(sources); ++i) inverse[sources[i]] = i;
  return inverse;
}

std::vector<Index> counted_from_one(std::vector<Index> indices) {
  for (Index& index : indices) ++index;
  return indices;
}

Solver::Solver(Run& run, Rollback& rollback, const Arguments& arguments, Index budget, Volume volume, Trust trust,
               CpuLapack cpu_lapack)
    : Script(run, rollback, arguments.type, budget, volume),
      arguments_(arguments),
      trust_(trust),
      cpu_lapack_(cpu_lapack) {
  arguments.for_each([&](const Parameter& parameter) {
    if (parameter.kind == Kind::matrix) expect_input(arguments.input(parameter.name));
    if (parameter.name == A && trust.resumes_on_cpu) return;
    if (parameter.is_operand() && parameter.read.rows(arguments) > 0 && parameter.written.rows(arguments) > 0)
      before_.emplace(parameter.name, keep(arguments.input(parameter.name)));
  });
}

void Solver::commit_factors(const DeviceMatrix& factors) {
  const HostBlock output = arguments_.output(A);
  if (!trust_.resumes_on_cpu) return commit(output, factors);
  const Range first{0, factors.rows - 1}, last{1, factors.rows};
  if (output.mask.part == Uplo::lower) step(steps::Set{Uplo::upper, 0, 0, factors.block({first, last})});
  if (output.mask.part == Uplo::upper) step(steps::Set{Uplo::lower, 0, 0, factors.block({last, first})});
  if (!std::isfinite(longest_column(factors))) throw Declined{Reason::unfit_input};
  commit_by_columns(output, factors);
}

Index Solver::first_half(Index order) const {
  constexpr Index least = EmulatedSizes{}.least, deep = 1024;
  if (math() != LIFTBLAS_MATH_EMULATED || is_single(type()) || order < 2 * least) return 0;
  const Index granule = order >= deep + least ? deep : least;
  return std::max(order / 2 / granule, Index{1}) * granule;
}

DeviceMatrix Solver::zeros(Index rows, Index cols) {
  const DeviceMatrix matrix = scratch(rows, cols);
  clear(matrix);
  return matrix;
}

DeviceMatrix Solver::identity(Index rows, Index cols) {
  const DeviceMatrix matrix = scratch(rows, cols);
  set_identity(matrix);
  return matrix;
}

DeviceMatrix Solver::copy_of(const DeviceMatrix& from, Op op) {
  const DeviceMatrix to =
      op == Op::none ? scratch(from.rows, from.cols, from.type) : scratch(from.cols, from.rows, from.type);
  copy(from, to, op);
  return to;
}

DeviceMatrix Solver::upper_triangle_of(const DeviceMatrix& from) {
  const DeviceMatrix triangle = copy_of(from);
  step(steps::Set{Uplo::lower, 0, 0, triangle.block({{1, from.rows}, {0, from.cols}})}, from.type);
  return triangle;
}

void Solver::copy(const DeviceMatrix& from, const DeviceMatrix& to, Op op, double factor) {
  step(steps::Copy{op, from, to, factor}, to.type);
}

// Each cycle is a rotation, and so two reflections, whose swaps are independent of each other.
void Solver::permute(Side side, std::span<const Index> sources, const DeviceMatrix& matrix) {
  const Index count = std::ssize(sources);
  std::vector<Index> partners(2 * sources.size(), -1), cycle;
  for (Index start = 0; start < count; ++start) {
    if (partners[start] >= 0) continue;
    for (cycle = {start}; sources[cycle.back()] != start;) cycle.push_back(sources[cycle.back()]);
    for (std::size_t i = 0, length = cycle.size(); i < length; ++i) {
      partners[cycle[i]] = cycle[(length + 1 - i) % length];
      partners[count + cycle[i]] = cycle[(length - i) % length];
    }
  }
  const Temporaries temporaries(*this);
  const DeviceMatrix both = put_indices(partners);
  for (const Index first : {Index{0}, count})
    step(steps::Swap{side, both.block({{first, first + count}, {0, 1}}).data(), matrix}, matrix.type);
}

void Solver::reverse(Side side, const DeviceMatrix& matrix) {
  const Temporaries temporaries(*this);
  std::vector<Index> partners = in_order(side == Side::left ? matrix.rows : matrix.cols);
  std::ranges::reverse(partners);
  step(steps::Swap{side, put_indices(partners).data(), matrix}, matrix.type);
}

void Solver::scale(Side side, std::span<const Number> factors, const DeviceMatrix& matrix) {
  const Temporaries temporaries(*this);
  const DeviceMatrix vector = scratch(std::ssize(factors), 1, matrix.type);
  put_numbers(factors, vector);
  step(steps::Scale{side, vector.data(), matrix}, matrix.type);
}

void Solver::level3(const Call& call, const DeviceMatrix& a, const DeviceMatrix& b, const DeviceMatrix& c) {
  if (std::max({a.ld, b.ld, c.ld, call.n, call.k}) > largest_extent) throw Declined{Reason::no_solver};
  if (whole(c).empty()) return;
  RunOptions options = run().options();
  options.math = math();
  for (Compute& kernel : kernel_steps(call, a, b, c, options)) compute(std::move(kernel));
}

void Solver::multiply(Op op_a, const DeviceMatrix& a, Op op_b, const DeviceMatrix& b, const DeviceMatrix& c,
                      Scalar alpha, Scalar beta) {
  const Index depth = op_a == Op::none ? a.cols : a.rows;
  if (depth == 0 && beta == zero) return clear(c);
  if (depth == 0 && beta == one) return;
  level3({.type = c.type,
          .trans_a = for_type(op_a),
          .trans_b = for_type(op_b),
          .m = c.rows,
          .n = c.cols,
          .k = depth,
          .alpha = alpha,
          .beta = beta},
         a, b, c);
}

void Solver::in_place(Family family, Side side, const Triangle& triangle, const DeviceMatrix& b) {
  level3({.family = family,
          .type = b.type,
          .side = side,
          .uplo = triangle.uplo,
          .trans_a = for_type(triangle.op),
          .diag = triangle.diag,
          .m = b.rows,
          .n = b.cols,
          .k = side == Side::left ? b.rows : b.cols},
         triangle.matrix, b, b);
}

void Solver::multiply(Side side, const Triangle& triangle, const DeviceMatrix& b) {
  in_place(Family::trmm, side, triangle, b);
}

void Solver::solve(Side side, const Triangle& triangle, const DeviceMatrix& b) {
  in_place(Family::trsm, side, triangle, b);
}

void Solver::multiply(const Term& a, const DeviceMatrix& b, const DeviceMatrix& c) {
  if (a.uplo == Uplo::full) return multiply(a.op, a.matrix, Op::none, b, c);
  level3({.family = is_complex(c.type) ? Family::hemm : Family::symm,
          .type = c.type,
          .uplo = a.uplo,
          .m = c.rows,
          .n = c.cols,
          .k = c.rows},
         a.matrix, b, c);
}

DeviceMatrix Solver::product(const Term& a, const DeviceMatrix& b) {
  const DeviceMatrix c = scratch(a.rows(), b.cols, b.type);
  multiply(a, b, c);
  return c;
}

void Solver::multiply(Side side, const Bands& bands, const DeviceMatrix& a, const DeviceMatrix& b, double beta) {
  const Temporaries temporaries(*this);
  std::vector<Number> all = bands.below;
  for (const auto* const band : {&bands.diagonal, &bands.above}) all.insert(all.end(), band->begin(), band->end());
  step(steps::Lagtm{side, put_numbers(all).data(), a, b, beta});
}

Bands Solver::fetch_bands(const DeviceMatrix& matrix) {
  const auto [below, diagonal, above] = bands_of(matrix);
  const std::vector<std::vector<Number>> fetched = fetch_together({below, diagonal, above});
  Bands bands(matrix.rows);
  std::ranges::copy(fetched[0], bands.below.begin());
  bands.diagonal = fetched[1];
  std::ranges::copy(fetched[2], bands.above.begin());
  return bands;
}

void Solver::put_bands(const Bands& bands, const DeviceMatrix& matrix) {
  const auto [below, diagonal, above] = bands_of(matrix);
  put_numbers(bands.below, below);
  put_numbers(bands.diagonal, diagonal);
  put_numbers(bands.above, above);
}

std::vector<Number> Solver::column_lengths(const DeviceMatrix& matrix) {
  const Temporaries temporaries(*this);
  const DeviceMatrix on_card = scratch(matrix.cols, 1, real_type(matrix.type));
  step(steps::Norms{matrix, on_card.data()}, matrix.type);
  return fetch_any_numbers(on_card);
}

double Solver::longest_column(const DeviceMatrix& matrix) {
  if (whole(matrix).empty()) return 0;
  const std::vector<Number> lengths = column_lengths(matrix);
  return std::ranges::all_of(lengths, is_finite) ? std::ranges::max(lengths, {}, rough_magnitude).real() : INFINITY;
}

void Solver::require_safe_range(const DeviceMatrix& matrix) {
  const double largest = longest_column(matrix);
  if (largest > huge() || (largest > 0 && largest < tiny())) throw Declined{Reason::unfit_input};
}

std::vector<Number> Solver::fetch_any_numbers(const DeviceMatrix& vector,
                                              const std::pair<DeviceMatrix, void*>& indices) {
  std::vector<Number> numbers(static_cast<std::size_t>(vector.rows * vector.cols));
  with_type(vector.type, [&]<class T>(T) {
    std::vector<T> elements(numbers.size());
    fetch(std::array{std::pair<DeviceMatrix, void*>(vector, elements.data()), indices});
    std::ranges::copy(elements, numbers.begin());
  });
  return numbers;
}

std::vector<std::vector<Number>> Solver::fetch_together(std::initializer_list<DeviceMatrix> matrices) {
  std::vector<std::vector<Number>> numbers;
  with_type(type(), [&]<class T>(T) {
    std::deque<std::vector<T>> elements;
    std::vector<std::pair<DeviceMatrix, void*>> parts;
    for (const DeviceMatrix& matrix : matrices)
      parts.emplace_back(matrix, elements.emplace_back(whole(matrix).area()).data());
    fetch(parts);
    for (const std::vector<T>& each : elements) numbers.emplace_back(each.begin(), each.end());
  });
  return numbers;
}

std::vector<Number> Solver::fetch_numbers(const DeviceMatrix& vector) {
  std::vector<Number> numbers = fetch_any_numbers(vector);
  if (!std::ranges::all_of(numbers, is_finite)) throw Declined{Reason::unfit_input};
  return numbers;
}

DeviceMatrix Solver::put_numbers(std::span<const Number> numbers) {
  const DeviceMatrix vector = scratch(std::ssize(numbers), 1);
  put_numbers(numbers, vector);
  return vector;
}

DeviceMatrix Solver::put_indices(std::span<const Index> indices) {
  const DeviceMatrix vector = scratch_indices(std::ssize(indices));
  put(indices.data(), vector);
  return vector;
}

void Solver::put_numbers(std::span<const Number> numbers, const DeviceMatrix& vector) {
  put(as_bytes_of(vector.type, numbers).data(), vector);
}

std::vector<Number> Solver::require_regular(std::vector<Number> diagonal) const {
  if (!std::ranges::all_of(diagonal, is_finite)) throw Declined{Reason::unfit_input};
  for (const Number element : diagonal) {
    const double size = rough_magnitude(element);
    if (size == 0) throw Declined{Reason::singular};
    // Dividing by a complex number may square it.
    if (size < tiny() * 0x1p-16 || size > huge() * 0x1p16) throw Declined{Reason::unfit_input};
  }
  return diagonal;
}

bool Solver::run_on_cpu(const Arguments& own) {
  bool has_run = false;
  if (cpu_lapack_) on_host([&] { has_run = (*cpu_lapack_)(own.symbol().name(), own.addresses()); });
  return has_run;
}

std::vector<Index> Solver::read_integers(Name name) {
  std::vector<Index> values(static_cast<std::size_t>(arguments_.input(name).rows));
  run().for_each(1, [&](std::size_t /*piece*/) {
    for (Index i = 0; i < std::ssize(values); ++i) values[i] = arguments_.stored_integer(name, i);
  });
  return values;
}

void Solver::deliver_integers(Name name, std::span<const Index> values) {
  if (arguments_.size_of(Element::integer) == sizeof(Index))
    return deliver(arguments_.address(name), values.data(), values.size_bytes());
  const std::vector<std::int32_t> narrow(values.begin(), values.end());
  deliver(arguments_.address(name), narrow.data(), std::span(narrow).size_bytes());
}

void Solver::deliver_numbers(Name name, std::span<const Number> values) {
  const bool is_real = arguments_.output(name).element_size == element_size(real_type(type()));
  const std::vector<std::byte> bytes = as_bytes_of(is_real ? real_type(type()) : type(), values);
  deliver(arguments_.address(name), bytes.data(), bytes.size());
}

void Solver::deliver_eigenvalues(Name name, Name imaginary_parts, std::span<const Number> values) {
  deliver_numbers(name, values);
  if (is_complex(type())) return;
  std::vector<Number> parts;
  for (const Number value : values) parts.emplace_back(value.imag());
  deliver_numbers(imaginary_parts, parts);
}

}  // namespace liftblas::lapack
