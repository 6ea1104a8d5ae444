#include "blas/self_test.hpp"

#include <bit>
#include <random>

#include "blas/emulation.hpp"
#include "blas/planner/tiled_call.hpp"

namespace liftblas {
namespace {

// c -= a b, where `a` is square, and each device takes a square of `c`.
template <class T>
void subtract_product(const std::vector<T>& a, const std::vector<T>& b, std::vector<T>& c, Index order, Engine& engine,
                      Access& access, const RunOptions& options) {
  const std::size_t devices = engine.size();
  const Call call{.type = type_of<T>,
                  .m = order,
                  .n = order * static_cast<Index>(devices),
                  .k = order,
                  .alpha = {-1, 0},
                  .beta = one,
                  .a = a.data(),
                  .lda = order,
                  .b = b.data(),
                  .ldb = order,
                  .c = c.data(),
                  .ldc = order};
  const TilingLimits limits{.memory_bytes = std::max<Index>(2 << 20, 128 * order * order), .granule = order};
  std::vector<DeviceBudget> budgets(devices, {limits, {}});
  Run run(engine, access, options);
  TiledCall::Memory memory;
  const std::optional<TiledCall> tiled = TiledCall::fit(call, engine, budgets, memory);
  if (!tiled) throw DeviceError(LIFTBLAS_DEVICE_OUT_OF_MEMORY, "the card's memory is full", GpuFault::card_full);
  std::vector<Committed> committed(devices);
  tiled->run(run, memory, committed);
}

template <class T>
bool passes_as(int /*variant*/, Engine& engine, Access& access, const RunOptions& options) {
  // Large enough for the card's real kernels, unless the staging slots have been made tiny for a test.
  const Index order = engine.device(0).slot_bytes() > 4096 ? TilingLimits{}.granule : 4;
  const Index cols = order * static_cast<Index>(engine.size());
  std::minstd_rand random;
  const auto draw = [&] { return static_cast<double>(random() % 61) - 30; };
  const auto matrix = [&](Index width) {
    std::vector<T> elements(static_cast<std::size_t>(order * width));
    for (T& element : elements) element = from_scalar<T>({draw(), draw()});
    return elements;
  };
  const std::vector<T> a = matrix(order);
  const std::vector<T> b = matrix(cols);
  std::vector<T> c = matrix(cols);
  std::vector<T> expected = c;
  for (Index col = 0; col < cols; ++col) {
    for (Index term = 0; term < order; ++term) {
      const T factor = b[term + col * order];
      for (Index row = 0; row < order; ++row) expected[row + col * order] -= a[row + term * order] * factor;
    }
  }
  subtract_product(a, b, c, order, engine, access, options);
  return c == expected;
}

// The factors' numbers are scaled by powers of two, up to these exponents.
struct HardInput {
  int spread_of_lines;
  // Up in one factor and down in the other, so that every term counts.
  int spread_of_terms;
  bool has_infinity = false;
};

// The second needs more bits than usual, and the last two the native way.
constexpr std::array<HardInput, 4> hard_inputs{{{400, 0}, {0, 6}, {0, 200}, {0, 0, true}}};

template <class T>
bool is_accurate_on(HardInput input, Engine& engine, Access& access, const RunOptions& options) {
  constexpr Index order = EmulatedSizes{}.least;
  const Index cols = order * static_cast<Index>(engine.size());
  std::mt19937_64 random;
  const auto draw = [&] { return static_cast<double>(static_cast<std::int64_t>(random())) * 0x1p-63; };
  const auto scale = [&](Index line, Index term, int sign) {
    const auto pick = [](Index index, int spread) { return index * 37 % (2 * spread + 1) - spread; };
    return std::bit_cast<double>((1023 + pick(line, input.spread_of_lines) + sign * pick(term, input.spread_of_terms))
                                 << 52);
  };
  std::vector<T> a(order * order), b(order * cols), c(order * cols);
  for (Index i = 0; i < std::ssize(a); ++i) a[i] = from_scalar<T>({draw(), draw()}) * scale(i % order, i / order, 1);
  for (Index i = 0; i < std::ssize(b); ++i) b[i] = from_scalar<T>({draw(), draw()}) * scale(i / order, i % order, -1);
  if (input.has_infinity) a[0] = INFINITY;
  subtract_product(a, b, c, order, engine, access, options);

  using Wide = std::complex<long double>;
  const auto size_of = [](Wide number) { return std::abs(number.real()) + std::abs(number.imag()); };
  // One element of each row and column.
  for (Index col = 0; col < cols; ++col) {
    const Index row = col * 5 % order;
    Wide error = c[row + col * order];
    const bool is_finite = std::isfinite(size_of(error));
    if (is_finite == (input.has_infinity && row == 0)) return false;
    long double sizes = 0;
    for (Index term = 0; term < order; ++term) {
      const Wide product = Wide(a[row + term * order]) * Wide(b[term + col * order]);
      error += product;
      sizes += size_of(product);
    }
    if (is_finite && size_of(error) > 0x1p-50 * sizes) return false;
  }
  return true;
}

}  // namespace

SelfTest emulation_self_test() {
  return {[](int /*variant*/, Engine& engine, Access& access, const RunOptions& options) {
    return std::ranges::all_of(hard_inputs, [&](HardInput input) {
      return is_accurate_on<double>(input, engine, access, options) &&
             is_accurate_on<std::complex<double>>(input, engine, access, options);
    });
  }};
}

SelfTest product_self_test(Type type) {
  return with_type(type, []<class T>(T) { return SelfTest{passes_as<T>}; });
}

}  // namespace liftblas
