#include "core/lapack_bindings.hpp"

#include "core/call_recorder.hpp"
#include "core/lapack_calls.hpp"
#include "core/runtime.hpp"
#include "fallback/binding/callers.hpp"
#include "fallback/binding/lapack_backend.hpp"
#include "fallback/supplied/supplied.hpp"

namespace liftblas {
namespace {

// A routine that we only watch is left alone unless there is a report to time it for.
Binding routed(lapack::Symbol symbol, void* function, NameScheme scheme, bool is_final) {
  const bool is_served = symbol.is_offloaded() || CallRecorder::if_attached() != nullptr;
  const CpuBlas* const blas = is_served ? blas_under_lapack(function, scheme) : nullptr;
  return {blas == nullptr ? nullptr : server_of(symbol), function, blas, CpuWay::unchanged, is_final};
}

// For a LAPACK that the guest puts in the place of the program's. Netlib's own would end the program.
void xerbla_of_program(const char* routine, const void* position, std::size_t length) {
  supplied::SymbolSearch ours("xerbla_", false);
  supplied::offer_error_handlers(ours);
  void* const handler = hidden_error_handler("xerbla_");
  reinterpret_cast<decltype(&xerbla_of_program)>(handler != nullptr ? handler : ours.found())(routine, position,
                                                                                              length);
}

void* stand_in_for_guest(const char* name) {
  return std::string_view(name) == "xerbla_" ? reinterpret_cast<void*>(xerbla_of_program) : nullptr;
}

}  // namespace

Binding bind_for_lapack_provider(const Provider& provider, const char* name) {
  const Runtime* const runtime = Runtime::if_possible();
  const auto [function, is_final] = LapackBackend::of(provider.is_ilp64)
                                        .find_for(provider, name, runtime == nullptr ? nullptr : &runtime->settings());
  const std::optional<lapack::Symbol> symbol = lapack::exported_as(name);
  return symbol ? routed(*symbol, function, {}, is_final) : Binding{.function = function, .is_final = is_final};
}

Binding bind_lapack_for_guest(lapack::Symbol symbol, NameScheme scheme, void* function, const Settings& settings) {
  Binding own = routed(symbol, function, scheme, true);
  if (own.blas == nullptr || !symbol.is_offloaded() || settings.cpu_lapack.empty()) return own;
  LapackBackend& backend = LapackBackend::named(own.blas->is_ilp64);
  own.is_final = backend.settle(settings, stand_in_for_guest);
  void* const named = backend.find(NameScheme{"", "_"}.decorated(symbol.name()).data());
  return named == nullptr ? own : routed(symbol, named, {}, true);
}

}  // namespace liftblas
