#include "core/bindings.hpp"

#include "core/copy_calls.hpp"
#include "core/lapack_bindings.hpp"
#include "core/level2_calls.hpp"
#include "core/level3_calls.hpp"
#include "core/runtime.hpp"
#include "core/scalapack_calls.hpp"
#include "core/vector_calls.hpp"
#include "fallback/binding/backend.hpp"
#include "fallback/binding/callers.hpp"
#include "fallback/supplied/supplied.hpp"

namespace liftblas {
namespace {

// Whether a CPU BLAS's own function does all that a provider promises of a valid call.
bool can_take_tiny_calls(const CpuBlas& blas, std::string_view name, Level3Symbol symbol) {
  const auto [family, type] = symbol.routine;
  // OpenBLAS is stricter than Netlib about the transposes of a row-major update, and BLIS reads the imaginary parts of
  // a Hermitian diagonal.
  const bool has_quirk = writes_triangle(family) && is_complex(type) &&
                         (symbol.is_cblas || (is_hermitian(family) && blas.kind == CpuBlasKind::blis));
  return family != Family::gemmtr && name.find("3m") == std::string_view::npos && !has_quirk;
}

}  // namespace

Binding bind_for_provider(const Provider& provider, const char* name) {
  if (provider.is_lapack) return bind_for_lapack_provider(provider, name);
  Backend& backend = Backend::of(provider.is_ilp64);
  backend.introduce(provider);
  const Runtime* const runtime = Runtime::if_possible();
  const bool is_final = runtime != nullptr ? backend.settle(runtime->settings().cpu_blas) : backend.note_delay();
  if (const std::optional<CopySymbol> copy = copy_symbol(name)) {
    return {server_of(*copy, provider.is_ilp64), serving_function(name, provider.is_ilp64), &backend.blas(),
            CpuWay::unchanged, is_final};
  }
  if (const std::optional<Level2Symbol> level2 = level2_symbol(name))
    return {server_of(*level2), serving_function(name, provider.is_ilp64), &backend.blas(), CpuWay::unchanged,
            is_final};
  const std::optional<Level3Symbol> symbol = level3_symbol(name);
  if (!symbol) {
    const std::optional<VectorSymbol> watched = vector_symbol(name);
    return {.serve = watched ? server_of(*watched) : nullptr,
            .function = serving_function(name, provider.is_ilp64),
            .is_final = is_final};
  }

  const CpuBlas& blas = backend.blas();
  void* const function = backend.own_function(name);
  const bool takes_tiny_calls = function != nullptr && can_take_tiny_calls(blas, name, *symbol);
  return {server_of(*symbol, provider.is_ilp64), function, &blas,
          takes_tiny_calls ? CpuWay::tiny_unchanged : CpuWay::converted, is_final};
}

Binding bind_for_guest(const char* name, void* function) {
  const NameScheme scheme = NameScheme::of(name);
  // NumPy makes such a call at its import, which is too early to read the settings.
  if (const std::optional<VectorSymbol> watched = vector_symbol(scheme.plain(name)))
    return {.serve = server_of(*watched), .function = function, .is_final = true};
  const Runtime* const runtime = Runtime::if_possible();
  if (runtime == nullptr) return {.function = function};
  const Binding left_alone{.function = function, .is_final = true};
  if (const std::optional<Binding> binding = bind_scalapack(name, function)) return *binding;
  if (const auto routine = lapack::exported_as(scheme.plain(name))) {
    const Binding binding = bind_lapack_for_guest(*routine, scheme, function, runtime->settings());
    return binding.blas == nullptr || has_usual_reals(function, scheme, routine->type, true) ? binding : left_alone;
  }
  const std::optional<Level3Symbol> symbol = level3_symbol(scheme.plain(name));
  const CpuBlas* const own = blas_holding(function, scheme);
  if (const std::optional<CopySymbol> copy = copy_symbol(scheme.plain(name));
      copy && own != nullptr && has_usual_reals(function, scheme, copy->type, false))
    return {server_of(*copy, own->is_ilp64), function, own, CpuWay::unchanged, true};
  if (const std::optional<Level2Symbol> level2 = level2_symbol(scheme.plain(name));
      level2 && own != nullptr && own->can_finish(level2->routine) &&
      has_usual_reals(function, scheme, level2->routine.type, false))
    return {server_of(*level2), function, own, CpuWay::unchanged, true};
  if (own == nullptr || !symbol || !own->can_finish(symbol->routine) ||
      !has_usual_reals(function, scheme, symbol->routine.type, false))
    return left_alone;

  Binding binding{server_of(*symbol, own->is_ilp64), function, own, CpuWay::unchanged, true};
  if (const std::string& wanted = runtime->settings().cpu_blas; !wanted.empty()) {
    Backend& backend = Backend::named(own->is_ilp64);
    binding.is_final = backend.settle(wanted);
    if (backend.has_library()) binding = {binding.serve, function, &backend.blas(), CpuWay::converted, true};
  }
  return binding;
}

}  // namespace liftblas
