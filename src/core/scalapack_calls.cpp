#include "core/scalapack_calls.hpp"

#include "core/frames.hpp"
#include "core/lapack_calls.hpp"
#include "core/runtime.hpp"
#include "fallback/binding/callers.hpp"
#include "scalapack/distributed_call.hpp"

namespace liftblas {
namespace {

// A process has one.
struct BoundScalapack {
  const void* mark;
  scalapack::Library library;
  void* dgetrf;
  const CpuBlas* blas;
  // Otherwise some ranks may lack the guest, and would leave the others waiting for their votes.
  bool has_all_ranks = is_rank_under_liftblas_run();
};

std::atomic<const BoundScalapack*> bound_scalapack;

[[gnu::noinline]] void* serve_distributed(scalapack::Symbol symbol, const Binding& binding, const Frame& frame) {
  const BoundScalapack& bound = *bound_scalapack;
  Runtime& runtime = *Runtime::if_made();
  const scalapack::Arguments call(symbol, [&](std::size_t place) { return frame.address<void>(place); });
  if (!is_put_to_vote(call, runtime.settings().scalapack)) return binding.function;
  const scalapack::Grid grid(bound.library, call.context());
  if (!grid.has_this_rank() || (grid.size() > 1 && !bound.has_all_ranks)) return binding.function;

  const auto original = [&](const scalapack::Arguments& arguments) {
    Words(arguments.addresses()).call(binding.function);
  };
  const auto cpu_lapack = [&](std::string_view name, std::span<void* const> addresses) {
    return call_routine_beside(bound.dgetrf, "dgetrf", name, addresses);
  };
  const lapack::CpuSide cpu{bound.blas, cpu_lapack};
  std::optional<scalapack::DistributedCall> operation;
  {
    const QuietArithmetic arithmetic;
    operation.emplace(call, grid, cpu, runtime.settings(), runtime.gpu().options().place);
  }
  runtime.serve(
      *operation, bound.blas != nullptr ? *bound.blas : CpuBlas{}, nullptr, frame.return_address,
      [&](const Decision& /*decision*/) { original(call); },
      [&](Gpu& gpu, const Operation& /*operation*/, const Host& host, Situation situation, Decision& decision) {
        return operation->offload(gpu, host, situation, decision, original);
      });
  return finished();
}

template <std::size_t number>
void* serve_numbered(const Binding& binding, const Frame& frame) {
  return serve_distributed(scalapack::Symbol::numbered(number), binding, frame);
}

void* serve_depth_query(const Binding& binding, const Frame& frame) {
  const auto depth = static_cast<std::uint64_t>(scalapack::depth_of_products());
  return depth == 0 ? binding.function : finished_with({depth}, frame);
}

// False for one that we cannot work with, or a second one.
bool adopt_scalapack(void* function) {
  const SignalBlock signal_block;
  const std::optional<LoadedObject> object = object_holding(function);
  if (!object) return false;
  const void* const mark = object->find("pdgemr2d_");
  if (bound_scalapack == nullptr) {
    const auto scope = std::make_unique<Scope>(*object);
    const std::optional<scalapack::Library> library = scalapack::Library::within(*scope);
    if (!library) return false;
    // The program's own comes first, as it does for ScaLAPACK's calls.
    void* const dgetrf = find_anywhere("dgetrf_") != nullptr ? find_anywhere("dgetrf_") : scope->find("dgetrf_");
    const CpuBlas* const blas = dgetrf == nullptr ? nullptr : blas_under_lapack(dgetrf, {});
    auto made = std::make_unique<BoundScalapack>(BoundScalapack{mark, *library, dgetrf, blas});
    if (const BoundScalapack* none = nullptr; bound_scalapack.compare_exchange_strong(none, made.get()))
      std::ignore = made.release();
  }
  return bound_scalapack.load()->mark == mark;
}

}  // namespace

std::optional<Binding> bind_scalapack(std::string_view name, void* function) try {
  static constexpr auto servers = []<std::size_t... number>(std::index_sequence<number...>) {
    return std::array<decltype(Binding::serve), sizeof...(number)>{serve_numbered<number>...};
  }
  (std::make_index_sequence<scalapack::symbol_count>());
  if (name == scalapack::depth_query)
    return Binding{.serve = serve_depth_query, .function = function, .is_final = true};
  const std::optional<scalapack::Symbol> symbol = scalapack::exported_as(name);
  if (!symbol) return {};
  return Binding{
      .serve = adopt_scalapack(function) ? servers[symbol->number()] : nullptr, .function = function, .is_final = true};
} catch (const std::bad_alloc&) {
  return Binding{.function = function};
}

}  // namespace liftblas
