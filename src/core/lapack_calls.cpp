#include "core/lapack_calls.hpp"

#include "blas/cpu_blas.hpp"
#include "core/call_recorder.hpp"
#include "core/frames.hpp"
#include "core/nesting.hpp"
#include "core/runtime.hpp"
#include "fallback/binding/callers.hpp"
#include "lapack/operation.hpp"

namespace liftblas {
namespace {

using lapack::Arguments;
using lapack::Kind;
using lapack::Parameter;

constinit Nesting lapack_nesting;

constexpr std::int64_t query = -1;

// LAPACK leaves the best length of each workspace in its first element, which only the CPU's knows.
void answer_as_query(void* function, const Arguments& call) {
  if (call[lapack::WORK] == 0) return;
  Words words(call.addresses());
  // A query may clear the other outputs.
  std::array<std::int64_t, 8> unwanted{};
  const std::size_t info = call.symbol().for_each_parameter([&](const Parameter& parameter, std::size_t place) {
    if (parameter.kind == Kind::workspace) words.set_address(place + 1, &query);
    if (parameter.kind == Kind::vector && parameter.read.rows(call) == 0) words.set_address(place, unwanted.data());
  });
  words.set_address(info, unwanted.data());
  words.call(function);
}

bool has_what_a_query_asks(void* function, const Arguments& call) {
  answer_as_query(function, call);
  const QuietArithmetic arithmetic;
  bool has_enough = true;
  call.for_each([&](const Parameter& parameter) {
    if (parameter.kind != Kind::workspace) return;
    // With a program's own ILAENV, a query may ask for nothing where the routine needs more.
    const double asked = call.stored_number(parameter.name);
    has_enough &= asked >= 1 && static_cast<double>(call[parameter.name]) >= asked;
  });
  return has_enough;
}

void* time_watched(void* function, const Arguments& call, const void* caller) {
  // Within a LAPACK it is a step of some other call.
  if (call[lapack::WORK] == query || is_in_lapack(caller)) return function;
  Line shape;
  describe_sizes(call, shape);
  CallRecorder::if_attached()->time_watched(call.symbol().name(), shape.text(),
                                            [&] { Words(call.addresses()).call(function); });
  return finished();
}

[[gnu::noinline]] void* serve_in_full(lapack::Symbol symbol, const Binding& binding, const Frame& frame) {
  Runtime* const runtime = Runtime::if_made();
  if (runtime == nullptr) return binding.function;
  std::array<void*, lapack::most_arguments> addresses{};
  const std::size_t count = symbol.argument_count();
  for (std::size_t place = 0; place < count; ++place) addresses[place] = frame.address<void>(place);
  const Arguments call(symbol, binding.blas->is_ilp64, addresses);
  if (!symbol.is_offloaded()) return time_watched(binding.function, call, frame.return_address);

  const void* const first_matrix = call.address(lapack::A);
  if (lapack_nesting.is_nested(first_matrix, &frame)) return binding.function;
  const auto run_own = [&](std::string_view name, std::span<void* const> own) {
    return call_routine_beside(binding.function, symbol.name(), name, own);
  };
  std::optional<lapack::LapackCall> operation;
  if (const QuietArithmetic arithmetic; is_valid(call)) operation.emplace(call, lapack::CpuSide{binding.blas, run_own});
  if (!operation || !(call.has_ample_workspaces() || has_what_a_query_asks(binding.function, call)))
    return binding.function;
  with_routine(call, [&](const lapack::Routine& routine) {
    bool is_done_by_cpu = false;
    runtime->serve(*operation, *binding.blas, binding.function, frame.return_address, [&](const Decision& decision) {
      is_done_by_cpu = true;
      const auto cpu_lapack = [&] {
        lapack_nesting.run(first_matrix, &frame, [&] { Words(call.addresses()).call(binding.function); });
      };
      decision.belongs_to_gpu ? routine.stand_in_for_gpu(cpu_lapack) : cpu_lapack();
    });
    if (is_done_by_cpu) return;
    routine.finish(run_own);
    answer_as_query(binding.function, call);
  });
  return finished();
}

// Reads no more than it needs to let a tiny call go on.
template <std::size_t number>
void* serve(const Binding& binding, const Frame& frame) {
  constexpr lapack::Symbol symbol = lapack::Symbol::numbered(number);
  static constexpr lapack::TinyTest tiny(symbol);
  const auto size_at = [&](lapack::Name /*size*/, std::size_t place) -> Index {
    return binding.blas->is_ilp64 ? *frame.address<std::int64_t>(place) : *frame.address<std::int32_t>(place);
  };
  if ((!symbol.is_offloaded() || Runtime::skips_tiny_calls.load(std::memory_order_relaxed)) && tiny.holds(size_at))
    return binding.function;
  return serve_in_full(symbol, binding, frame);
}

}  // namespace

bool call_routine_beside(void* function, std::string_view name, std::string_view other,
                         std::span<void* const> addresses) {
  void* found = nullptr;
  {
    const SignalBlock signal_block;
    found = routine_beside(function, name, other);
  }
  if (found != nullptr) Words(addresses).call(found);
  return found != nullptr;
}

decltype(Binding::serve) server_of(lapack::Symbol symbol) {
  static constexpr auto servers = []<std::size_t... number>(std::index_sequence<number...>) {
    return std::array<decltype(Binding::serve), sizeof...(number)>{serve<number>...};
  }
  (std::make_index_sequence<lapack::row_count * type_count>());
  return servers[symbol.number()];
}

void make_no_op_call(lapack::Symbol symbol, void* function) {
  const Arguments empty(symbol, std::array<Index, 1>{0});
  std::array<std::array<std::int64_t, 4>, lapack::most_arguments> values{};
  Words words;
  symbol.for_each_parameter([&](const Parameter& parameter, std::size_t place) {
    values[place + parameter.words() - 1][0] = parameter.kind == Kind::workspace ? query : empty[parameter.name];
  });
  for (std::size_t place = 0; place < symbol.argument_count(); ++place) words.set_address(place, values[place].data());
  words.call(function);
}

}  // namespace liftblas
