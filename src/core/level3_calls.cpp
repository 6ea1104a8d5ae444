#include "core/level3_calls.hpp"

#include "blas/cblas.hpp"
#include "blas/fortran.hpp"
#include "blas/level3.hpp"
#include "core/frames.hpp"
#include "core/nesting.hpp"
#include "core/runtime.hpp"
#include "fallback/supplied/supplied.hpp"

namespace liftblas {
namespace {

constinit Nesting nesting;

template <Type type>
using NumberOf = std::conditional_t<is_complex(type), std::complex<std::conditional_t<is_single(type), float, double>>,
                                    std::conditional_t<is_single(type), float, double>>;

// The function that turns the arguments of `symbol` into a Request.
template <Level3Symbol symbol, class Int>
constexpr auto reader_of() {
  constexpr Family family = symbol.routine.family;
  using T = NumberOf<symbol.routine.type>;
  using Abi = std::conditional_t<symbol.is_cblas, Cblas<family, T, Int>, Fortran<family, T, Int>>;
  if constexpr (family == Family::gemm) return Abi::gemm;
  if constexpr (family == Family::gemmtr) return Abi::gemmtr;
  if constexpr (is_symmetric_product(family)) return Abi::symmetric_product;
  if constexpr (is_rank_k(family)) return Abi::rank_k;
  if constexpr (is_rank_2k(family)) return Abi::rank_2k;
  if constexpr (is_in_place(family)) return Abi::in_place;
}

// Of the arguments that are not passed as floating-point numbers.
struct Signature {
  std::size_t words = 0;
  std::uint32_t addresses = 0;  // a bit for each
};

template <class... Arguments>
constexpr Signature signature_of(Request (* /*reader*/)(Arguments...)) {
  Signature signature;
  ((signature.addresses |= std::uint32_t{std::is_pointer_v<Arguments>} << signature.words,
    signature.words += std::is_floating_point_v<Arguments> ? 0 : 1),
   ...);
  return signature;
}

[[gnu::noinline]] void* serve_request(const Binding& binding, const Frame& frame, Request& request, std::size_t words) {
  Call& call = request.call;
  // What the standard forbids is for the CPU BLAS to take or to report, if it has the routine.
  if (request.bad_position != 0 && binding.function == nullptr) {
    supplied::report_bad_argument(name_of(call).c_str(), call.type, request.bad_position, binding.blas->is_ilp64);
    return finished();
  }
  if (request.bad_position != 0) return binding.function;
  const bool is_unchanged = binding.way == CpuWay::unchanged;
  if (is_unchanged && nesting.is_nested(call.c, &frame)) return binding.function;
  // With alpha = 0 some of OpenBLAS's kernels would still read A and B, and spread their NaNs.
  if (!is_unchanged && !has_side(call.family) && call.alpha == zero) call.k = 0;

  Runtime* const runtime = Runtime::skips_tiny_calls && is_tiny(call) ? nullptr : Runtime::if_made();
  const auto on_cpu = [&](const Decision& /*decision*/) {
    nesting.run(call.c, &frame, [&] {
      is_unchanged ? void(Words(frame, words).call(binding.function)) : run_on_cpu(*binding.blas, call);
    });
  };
  const CpuBlas& blas = *binding.blas;
  runtime == nullptr ? on_cpu({})
                     : runtime->serve(Level3(call, blas), blas, blas.entries[index_of(call.family, call.type)],
                                      frame.return_address, on_cpu);
  return finished();
}

template <Level3Symbol symbol, class Int>
[[gnu::noipa]] void* serve_in_full(const Binding& binding, const Frame& frame) {
  Request request = apply<reader_of<symbol, Int>()>(frame);
  return serve_request(binding, frame, request, signature_of(reader_of<symbol, Int>()).words);
}

template <Level3Symbol symbol, class Int>
Index size_at(const Frame& frame, int position) {
  // CBLAS has one argument more in front.
  return symbol.is_cblas ? static_cast<Int>(frame.word(position)) : *frame.address<const Int>(position - 1);
}

template <Level3Symbol symbol>
bool has_zero_alpha(const Frame& frame) {
  using Alpha = AlphaOf<symbol.routine.family, NumberOf<symbol.routine.type>>;
  if constexpr (symbol.is_cblas && !is_complex_v<Alpha>) return frame.real<Alpha>(0) == 0;
  const int position = positions_in(symbol.routine.family).lda - 2;
  return scalar_from(frame.address<const Alpha>(symbol.is_cblas ? position : position - 1)) == zero;
}

// Reads no more than it needs to let a tiny call go on.
template <Level3Symbol symbol, class Int>
[[gnu::flatten]] void* serve(const Binding& binding, const Frame& frame) {
  constexpr Positions at = positions_in(symbol.routine.family);
  const Index n = size_at<symbol, Int>(frame, at.n);
  const Index m = at.m == 0 ? n : size_at<symbol, Int>(frame, at.m);
  const Index k = at.k == 0 ? std::max(m, n) : size_at<symbol, Int>(frame, at.k);
  const bool goes_on =
      Runtime::skips_tiny_calls.load(std::memory_order_relaxed) && is_tiny({.m = m, .n = n, .k = k}) &&
      (binding.way == CpuWay::unchanged || (binding.way == CpuWay::tiny_unchanged && !has_zero_alpha<symbol>(frame)));
  return goes_on ? binding.function : serve_in_full<symbol, Int>(binding, frame);
}

struct Abi {
  std::array<decltype(Binding::serve), 2> servers;  // narrow and wide
  Signature signature;
};

template <Level3Symbol symbol>
constexpr Abi abi{{serve<symbol, std::int32_t>, serve<symbol, std::int64_t>},
                  signature_of(reader_of<symbol, std::int32_t>())};

const Abi& abi_of(Level3Symbol symbol) {
  static constexpr auto all = []<std::size_t... index>(std::index_sequence<index...>) {
    std::array<std::array<Abi, 2>, routine_indices> table{};
    ((table[index_of(all_routines[index].family, all_routines[index].type)] =
          {abi<Level3Symbol{all_routines[index], false}>, abi<Level3Symbol{all_routines[index], true}>}),
     ...);
    return table;
  }
  (std::make_index_sequence<all_routines.size()>());
  return all[index_of(symbol.routine.family, symbol.routine.type)][symbol.is_cblas ? 1 : 0];
}

}  // namespace

decltype(Binding::serve) server_of(Level3Symbol symbol, bool is_ilp64) {
  return abi_of(symbol).servers[is_ilp64 ? 1 : 0];
}

void make_no_op_call(Level3Symbol symbol, void* function) {
  // The first serves as a leading dimension, a scalar and a matrix, and the second as a size.
  std::array<std::int64_t, 2> one_and_none{1, 0};
  const Signature signature = abi_of(symbol).signature;
  Words words;
  for (std::size_t i = 0; i < signature.words; ++i) {
    if ((signature.addresses >> i & 1) != 0) words.set_address(i, one_and_none.data());
  }
  const auto set = [&](int position, const void* in_fortran, int in_cblas) {
    if (position != 0) symbol.is_cblas ? words.set(position, in_cblas) : words.set_address(position - 1, in_fortran);
  };
  const Positions at = positions_in(symbol.routine.family);
  if (symbol.is_cblas) words.set(0, cblas::col_major);
  set(at.side, "L", cblas::left);
  set(at.uplo, "U", cblas::upper);
  set(at.diag, "N", cblas::non_unit);
  for (const int position : {at.trans_a, at.trans_b}) set(position, "N", cblas::no_trans);
  for (const int position : {at.m, at.n, at.k}) set(position, &one_and_none[1], 0);
  words.call(function);
}

}  // namespace liftblas
