#include "core/level2_calls.hpp"

#include "blas/cblas_enums.hpp"
#include "blas/level2.hpp"
#include "core/call_recorder.hpp"
#include "core/frames.hpp"
#include "core/nesting.hpp"
#include "core/runtime.hpp"
#include "fallback/binding/callers.hpp"

namespace liftblas {
namespace {

constinit Nesting level2_nesting;

// A report times calls from here on, and reading them in full takes under 1% of that.
constexpr std::uint64_t least_elements_to_read = 1 << 16;

constexpr std::size_t option_count(Family family) { return is_in_place(family) ? 3 : 1; }

// Takes a call's arguments in their order.
class Level2Reader {
 public:
  Level2Reader(Level2Symbol symbol, bool is_ilp64, const Frame& frame)
      : symbol_(symbol), is_ilp64_(is_ilp64), frame_(frame) {}

  // Fails for a call that the standard forbids.
  std::optional<Level2Call> read() {
    const auto [family, type] = symbol_.routine;
    const bool is_general = family == Family::gemm, has_scalars = !is_in_place(family);
    Level2Call call{{.family = family, .type = type, .n = 1}};
    Call& product = call.product;
    const bool is_row_major = symbol_.is_cblas && option("RC", cblas::row_major) == 'R';
    if (!is_general) product.uplo = static_cast<Uplo>(option("UL", cblas::upper));
    if (!is_symmetric_product(family)) product.trans_a = static_cast<Op>(option("NTC", cblas::no_trans));
    if (is_in_place(family)) product.diag = static_cast<Diag>(option("NU", cblas::non_unit));
    product.m = integer();
    product.k = is_general ? integer() : product.m;
    const Index stored_rows = is_row_major ? product.k : product.m;
    if (product.trans_a != Op::none) std::swap(product.m, product.k);
    if (has_scalars) product.alpha = scalar();
    product.a = address();
    product.lda = integer();
    call.x = call.y = {address(), integer()};
    if (has_scalars) product.beta = scalar();
    if (has_scalars) call.y = {address(), integer()};

    if (product.trans_a == Op::adjoint && !is_complex(type)) product.trans_a = Op::transpose;
    if (is_row_major) turn_to_columns(call);
    const bool is_valid = has_valid_options_ && std::min(product.m, product.k) >= 0 &&
                          product.lda >= std::max<Index>(stored_rows, 1) && call.x.increment != 0 &&
                          call.y.increment != 0;
    return is_valid ? std::optional(call) : std::nullopt;
  }

  // Of those that are integers or addresses.
  [[nodiscard]] std::size_t words() const { return words_; }

 private:
  // By columns the same memory holds the transpose.
  static void turn_to_columns(Level2Call& call) {
    Call& product = call.product;
    call.conjugates_matrix = product.family == Family::hemm || product.trans_a == Op::adjoint;
    if (product.uplo != Uplo::full) product.uplo = product.uplo == Uplo::upper ? Uplo::lower : Uplo::upper;
    if (!is_symmetric_product(product.family)) product.trans_a = product.trans_a == Op::none ? Op::transpose : Op::none;
  }

  void* address() { return frame_.address<void>(words_++); }

  Index integer() {
    const std::uint64_t word = frame_.word(words_);
    const void* const place = address();
    if (symbol_.is_cblas) return is_ilp64_ ? static_cast<Index>(word) : static_cast<std::int32_t>(word);
    return is_ilp64_ ? *static_cast<const std::int64_t*>(place) : *static_cast<const std::int32_t*>(place);
  }

  // CBLAS numbers the letters from `first`.
  char option(std::string_view letters, int first) {
    const std::size_t index = symbol_.is_cblas
                                  ? static_cast<std::uint32_t>(frame_.word(words_++) - first)
                                  : letters.find(static_cast<char>(*static_cast<const char*>(address()) & ~0x20));
    has_valid_options_ &= index < letters.size();
    return letters[index < letters.size() ? index : 0];
  }

  Scalar scalar() {
    return with_type(symbol_.routine.type, [&]<class T>(T) {
      if (symbol_.is_cblas && !is_complex_v<T>) return to_scalar(frame_.real<RealOf<T>>(reals_++));
      return to_scalar(*static_cast<const T*>(address()));
    });
  }

  Level2Symbol symbol_;
  bool is_ilp64_;
  const Frame& frame_;
  std::size_t words_ = 0;
  std::size_t reals_ = 0;
  bool has_valid_options_ = true;
};

[[gnu::noinline]] void* serve_level2_in_full(Level2Symbol symbol, const Binding& binding, const Frame& frame) {
  Runtime* const runtime = Runtime::if_made();
  Level2Reader reader(symbol, binding.blas->is_ilp64, frame);
  std::optional<Level2Call> call;
  if (const QuietArithmetic arithmetic; runtime != nullptr) call = reader.read();
  if (!call || level2_nesting.is_nested(call->y.data, &frame)) return binding.function;
  const Level2 operation(*call, *binding.blas);
  if (const QuietArithmetic arithmetic;
      Runtime::skips_tiny_calls && operation.is_tiny() && CallRecorder::if_attached() == nullptr)
    return binding.function;
  // A LAPACK changes its matrix between its calls, and no route of an MPI job counts on what is kept.
  if (is_in_lapack(frame.return_address) || runtime->has_other_ranks()) return binding.function;
  runtime->serve(operation, *binding.blas, nullptr, frame.return_address, [&](const Decision& /*decision*/) {
    level2_nesting.run(call->y.data, &frame, [&] { Words(frame, reader.words()).call(binding.function); });
  });
  return finished();
}

// Reads no more than it needs to let a tiny call go on. The lower half of a size is in one place with either width.
template <Level2Symbol symbol>
void* serve_level2(const Binding& binding, const Frame& frame) {
  const auto size_at = [&](std::size_t place) -> std::uint64_t {
    return symbol.is_cblas ? static_cast<std::uint32_t>(frame.word(place + 1))
                           : *frame.address<const std::uint32_t>(place);
  };
  constexpr std::size_t first = option_count(symbol.routine.family);
  const std::uint64_t elements = size_at(first) * size_at(first + (symbol.routine.family == Family::gemm ? 1 : 0));
  if (elements < least_elements_to_read && Runtime::skips_tiny_calls.load(std::memory_order_relaxed))
    return binding.function;
  return serve_level2_in_full(symbol, binding, frame);
}

}  // namespace

decltype(Binding::serve) server_of(Level2Symbol symbol) {
  static constexpr auto servers = []<std::size_t... index>(std::index_sequence<index...>) {
    return std::array{std::array{serve_level2<Level2Symbol{level2_routines[index], false}>...},
                      std::array{serve_level2<Level2Symbol{level2_routines[index], true}>...}};
  }
  (std::make_index_sequence<level2_routines.size()>());
  return servers[symbol.is_cblas ? 1 : 0][std::ranges::find(level2_routines, symbol.routine) - level2_routines.begin()];
}

void make_no_op_call(Level2Symbol symbol, void* function) {
  const auto [family, type] = symbol.routine;
  // The first serves as a leading dimension, an increment, a scalar and an array, and the second as a size.
  std::array<std::int64_t, 2> one_and_none{1, 0};
  Words words;
  std::size_t place = 0;
  const auto add = [&](const void* in_fortran, int in_cblas) {
    symbol.is_cblas ? words.set(place++, in_cblas) : words.set_address(place++, in_fortran);
  };
  const auto add_array = [&] { words.set_address(place++, one_and_none.data()); };
  if (symbol.is_cblas) words.set(place++, cblas::col_major);
  if (family != Family::gemm) add("U", cblas::upper);
  if (!is_symmetric_product(family)) add("N", cblas::no_trans);
  if (is_in_place(family)) add("N", cblas::non_unit);
  for (int size = family == Family::gemm ? 2 : 1; size > 0; --size) add(&one_and_none[1], 0);
  // Alpha, A and x; and beta and y.
  for (const int arrays : {2, 1}) {
    if (!is_in_place(family) && (!symbol.is_cblas || is_complex(type))) add_array();
    for (int count = 0; count < arrays && (arrays == 2 || !is_in_place(family)); ++count) {
      add_array();
      add(one_and_none.data(), 1);
    }
  }
  words.call(function);
}

}  // namespace liftblas
