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
std::array<std::atomic<void*>, symbol_names.size()> tiny_entries;
CallSites call_sites;

[[gnu::noinline]] void serve_request(Request& request, bool is_cblas) {
  if (request.bad_position != 0) return report_bad_argument(request, is_cblas);
  Call& call = request.call;
  // With alpha = 0 some of OpenBLAS's kernels would still read A and B, and spread their NaNs.
  if (!has_side(call.family) && call.alpha == zero) call.k = 0;
  const CpuBlas& blas = *cpu_blas;
  if (is_tiny(call, *tiny_limit.load())) return run_on_cpu(blas, call);
  Ticket ticket;
  if (core().begin(call, blas, ticket)) return;
  run_on_cpu(blas, call);
  core().end(call, ticket);
}

template <Level3Symbol symbol, class... Arguments>
[[gnu::noipa]] void serve_in_full(Arguments... arguments) {
  Request request = reader_of<symbol, Int>()(arguments...);
  serve_request(request, symbol.is_cblas);
}

// For a tiny call that is known to be valid.
template <Level3Symbol symbol, class... Arguments>
[[gnu::noipa, gnu::flatten]] void convert_and_run(Arguments... arguments) {
  Call call = reader_of<symbol, Int>()(arguments...).call;
  call.family = symbol.routine.family;  // known here, which spares the choice
  run_on_cpu_as<NumberOf<symbol.routine.type>, Int>(*cpu_blas.load(std::memory_order_relaxed), call);
}

// Only chooses where to jump, so that its Request can stay in registers.
template <std::size_t index, class... Arguments>
[[gnu::flatten]] void serve(Arguments... arguments) {
  constexpr Level3Symbol symbol = *level3_symbol(symbol_names[index]);
  const Request request = reader_of<symbol, Int>()(arguments...);
  const bool is_plain =
      request.bad_position == 0 && request.call.alpha != zero &&
      is_tiny(request.call, tiny_limit.load(std::memory_order_relaxed)->load(std::memory_order_relaxed));
  using Entry = void (*)(Arguments...);
  const Entry entry = is_plain ? reinterpret_cast<Entry>(tiny_entries[index].load(std::memory_order_relaxed))
                               : serve_in_full<symbol, Arguments...>;
  entry(arguments...);
}

// OpenBLAS reads no hidden lengths and its CBLAS never calls back, so most tiny calls can go there as they are. Its
// gemmt and gemm3m are not ours, and it is stricter about the transposes of a row-major update.
constexpr bool openblas_takes(std::string_view name, Level3Symbol symbol) {
  const Family family = symbol.routine.family;
  const bool is_lenient = symbol.is_cblas && writes_triangle(family) && is_complex(symbol.routine.type);
  return family != Family::gemmtr && name.find("3m") == std::string_view::npos && !is_lenient;
}

// `function` is the CPU BLAS's own.
template <std::size_t index>
void* entry_for(void* function) {
  constexpr std::optional<Level3Symbol> found = level3_symbol(symbol_names[index]);
  if constexpr (found.has_value()) {
    return [function]<class... Arguments>(Request (*)(Arguments...)) {
      constexpr Level3Symbol symbol = *level3_symbol(symbol_names[index]);
      constexpr bool may_jump = openblas_takes(symbol_names[index], symbol);
      const bool jumps = may_jump && function != nullptr && cpu_blas.load()->kind == CpuBlasKind::openblas;
      tiny_entries[index] = jumps ? function : reinterpret_cast<void*>(convert_and_run<symbol, Arguments...>);
      return reinterpret_cast<void*>(serve<index, Arguments...>);
    }(reader_of<*found, Int>());
  }
  return function;
}

// Handlers are looked up on each call: a library with one of its own may be loaded, or unloaded, at any time.
constexpr auto bound_names = [] {
  std::array<const char*, symbol_names.size()> names{};
  for (std::size_t i = 0; i < names.size(); ++i) {
    if (!is_error_handler(symbol_names[i])) names[i] = symbol_names[i].data();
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
  core().cpu_functions(bound_names.data(), functions.size(), wide_integers, functions.data());
  functions = {entry_for<indices>(functions[indices])...};
  std::ranges::copy(functions, targets().begin());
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
