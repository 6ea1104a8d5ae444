// libblas.so.3, and with LIFTBLAS_WIDE_INTEGERS libblas64.so.3.
#include <dlfcn.h>

#include <utility>

#include "fallback/error_handler.hpp"
#include "front/bad_argument.hpp"
#include "front/call_sites.hpp"
#include "front/core_link.hpp"
#include "front/level3_symbols.hpp"
#include "front/stubs.hpp"

namespace liftblas::front {
namespace {

constexpr bool wide_integers = LIFTBLAS_WIDE_INTEGERS;
using Int = std::conditional_t<wide_integers, std::int64_t, std::int32_t>;

enum class Role : std::uint8_t { unknown, linked, preloaded };

std::atomic<Role> role;
std::atomic<const CpuBlas*> cpu_blas;
std::atomic<const std::atomic<Index>*> tiny_limit;
std::atomic<bool> is_bound;
// When we are preloaded the slots stay empty, because where a call goes depends on who makes it.
std::array<std::atomic<void*>, symbol_names.size()> preloaded_targets;
CallSites call_sites;

[[gnu::noinline]] void route(Call call) {
  const CpuBlas& blas = *cpu_blas;
  Ticket ticket;
  if (core().begin(call, blas, ticket)) return;
  run_on_cpu(blas, call);
  core().end(call, ticket);
}

template <Level3Symbol symbol, class... Arguments>
[[gnu::flatten]] void serve(Arguments... arguments) {
  Request request = reader_of<symbol, Int>()(arguments...);
  if (request.bad_position != 0) return report_bad_argument(request, symbol.is_cblas);
  // With alpha = 0 some of OpenBLAS's kernels would still read A and B, and spread their NaNs.
  if (!has_side(symbol.routine.family) && request.call.alpha == zero) request.call.k = 0;
  if (!is_tiny(request.call, tiny_limit.load()->load(std::memory_order_relaxed))) return route(request.call);
  run_on_cpu_as<NumberOf<symbol.routine.type>, Int>(*cpu_blas, request.call);
}

template <std::size_t index>
void* level3_entry() {
  constexpr std::optional<Level3Symbol> symbol = level3_symbol(symbol_names[index]);
  if constexpr (symbol.has_value()) {
    return []<class... Arguments>(Request (*)(Arguments...)) {
      return reinterpret_cast<void*>(serve<*level3_symbol(symbol_names[index]), Arguments...>);
    }(reader_of<*symbol, Int>());
  }
  return nullptr;
}

// Handlers are looked up on each call: a library with one of its own may be loaded, or unloaded, at any time.
constexpr auto forwarded_names = [] {
  std::array<const char*, symbol_names.size()> names{};
  for (std::size_t i = 0; i < names.size(); ++i) {
    if (!level3_symbol(symbol_names[i]) && !is_error_handler(symbol_names[i])) names[i] = symbol_names[i].data();
  }
  return names;
}();

auto& targets() { return role == Role::linked ? liftblas_slots : preloaded_targets; }

// All at once, so that no later call needs the loader's lock.
template <std::size_t... indices>
[[gnu::noinline]] void bind(std::index_sequence<indices...> /*unused*/) {
  cpu_blas = core().bind_cpu_blas(wide_integers);
  tiny_limit = core().tiny_volume;
  std::array<void*, symbol_names.size()> functions{};
  core().cpu_functions(forwarded_names.data(), functions.size(), wide_integers, functions.data());
  const std::array<void*, symbol_names.size()> entries{level3_entry<indices>()...};
  for (std::size_t i = 0; i < entries.size(); ++i) targets()[i] = entries[i] != nullptr ? entries[i] : functions[i];
  is_bound = true;
}

void* next_symbol(const char* name) {
  // Volatile, because dlsym tells who asks by its return address, which a tail call would change.
  void* volatile const symbol = dlsym(RTLD_NEXT, name);
  return symbol;
}

void* resolve(std::size_t symbol, const void* caller) {
  const char* const name = symbol_names[symbol].data();
  if (role == Role::unknown) role = core().is_preloaded(&role) ? Role::preloaded : Role::linked;
  if (role == Role::preloaded) {
    const auto look_up = [&] { return Destination{core().foreign_function(name, caller, wide_integers, next_symbol)}; };
    if (void* function = call_sites.find(caller, symbol, look_up).function) return function;
  }
  if (!is_bound) bind(std::make_index_sequence<symbol_names.size()>());
  if (void* function = targets()[symbol]) return function;
  void* const function = core().cpu_function(name, wide_integers);
  if (!is_error_handler(name)) targets()[symbol] = function;
  return function;
}

}  // namespace
}  // namespace liftblas::front

void* liftblas_resolve(std::size_t symbol, const void* caller) { return liftblas::front::resolve(symbol, caller); }
