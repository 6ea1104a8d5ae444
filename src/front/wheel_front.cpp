// libliftblas-wheels.so.1, to be preloaded: the level-3 routines under the names that the OpenBLAS inside NumPy's and
// SciPy's wheels gives them. A call that stays on the CPU, or is faulty, goes on unchanged to the caller's OpenBLAS.
#include <utility>

#include "front/call_sites.hpp"
#include "front/core_link.hpp"
#include "front/level3_symbols.hpp"
#include "front/stubs.hpp"

namespace liftblas::front {
namespace {

std::atomic<const std::atomic<Index>*> tiny_limit;
CallSites call_sites;

constexpr NameScheme scheme_of(std::string_view name) {
  const bool wide_integers = name.ends_with("64_");
  return {name.starts_with("scipy_") ? "scipy_" : "", wide_integers ? "64_" : "", wide_integers};
}

constexpr Level3Symbol symbol_of(std::string_view name) {
  const NameScheme scheme = scheme_of(name);
  name.remove_prefix(std::string_view(scheme.prefix).size());
  name.remove_suffix(std::string_view(scheme.suffix).size());
  return *level3_symbol(name);
}

template <std::size_t index>
constexpr auto reader =
    reader_of<symbol_of(symbol_names[index]),
              std::conditional_t<scheme_of(symbol_names[index]).wide_integers, std::int64_t, std::int32_t>>();

[[gnu::noinline]] Destination look_up(std::size_t symbol, const void* caller) {
  return core().wheel_function(symbol_names[symbol].data(), caller, scheme_of(symbol_names[symbol]));
}

template <std::size_t index, class... Arguments>
[[gnu::noipa]] void serve_in_full(Destination wheel, Arguments... arguments) {
  const Request request = reader<index>(arguments...);
  const bool is_routed = request.bad_position == 0 && wheel.blas != nullptr;
  Ticket ticket;
  if (is_routed && core().begin(request.call, *wheel.blas, ticket)) return;
  reinterpret_cast<void (*)(Arguments...)>(wheel.function)(arguments...);
  if (is_routed) core().end(request.call, ticket);
}

// OpenBLAS is written in C and reads no hidden lengths, so a tiny call needs only a jump.
template <std::size_t index, class... Arguments>
[[gnu::flatten]] void serve(Arguments... arguments) {
  const void* const caller = __builtin_return_address(0);
  const Destination wheel = call_sites.find(caller, index, [caller] { return look_up(index, caller); });
  const Index limit = tiny_limit.load(std::memory_order_relaxed)->load(std::memory_order_relaxed);
  if (!is_tiny(reader<index>(arguments...).call, limit)) [[unlikely]]
    return serve_in_full<index>(wheel, arguments...);
  reinterpret_cast<void (*)(Arguments...)>(wheel.function)(arguments...);
}

template <std::size_t index, class... Arguments>
void* entry(Request (* /*reader*/)(Arguments...)) {
  return reinterpret_cast<void*>(serve<index, Arguments...>);
}

template <std::size_t... indices>
void bind(std::index_sequence<indices...> /*unused*/) {
  tiny_limit = core().tiny_volume;
  ((liftblas_slots[indices] = entry<indices>(reader<indices>)), ...);
}

}  // namespace
}  // namespace liftblas::front

void* liftblas_resolve(std::size_t symbol, const void* /*caller*/) {
  liftblas::front::bind(std::make_index_sequence<liftblas::front::symbol_names.size()>());
  return liftblas_slots[symbol];
}
