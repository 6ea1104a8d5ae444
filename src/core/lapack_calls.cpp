#include "core/lapack_calls.hpp"

#include "blas/cpu_blas.hpp"
#include "core/frames.hpp"
#include "core/nesting.hpp"
#include "core/runtime.hpp"
#include "lapack/operation.hpp"

namespace liftblas {
namespace {

constinit Nesting nesting;

constexpr std::int64_t query = -1;

// LAPACK leaves the best length of each workspace in its first element, which only the CPU's knows.
void answer_as_query(const Binding& binding, Words words, std::string_view signature) {
  if (signature.find('q') == std::string_view::npos) return;
  // A query may clear the other outputs.
  std::array<std::int64_t, 8> unwanted{};
  for (std::size_t index = 0; index < signature.size(); ++index) {
    if (signature[index] == 'q') words.set_address(index, &query);
    if (signature[index] == 'x' || signature[index] == 'v') words.set_address(index, unwanted.data());
  }
  words.call(binding.function);
}

bool has_what_a_query_asks(const Binding& binding, const Frame& frame, const lapack::Arguments& call,
                           std::string_view signature) {
  const std::size_t index = signature.find('q');
  if (call.integer(static_cast<int>(index) + 1) < 1) return false;
  answer_as_query(binding, Words(frame, signature.size()), signature);
  const QuietArithmetic arithmetic;
  return static_cast<double>(call.integer(static_cast<int>(index) + 1)) >= call.real(static_cast<int>(index));
}

[[gnu::noinline]] void* serve_in_full(lapack::Symbol symbol, std::string_view signature, const Binding& binding,
                                      const Frame& frame) {
  lapack::Arguments arguments{symbol, binding.blas->wide_integers};
  for (std::size_t index = 0; index < signature.size(); ++index)
    arguments.addresses[index] = frame.address<void>(index);
  const void* const first_matrix = arguments.addresses[signature.find('a')];
  Runtime* const runtime = Runtime::if_made();
  if (runtime == nullptr || nesting.is_nested(first_matrix, &frame)) return binding.function;
  void* next = binding.function;
  lapack::maker_of(symbol).on_stack(arguments, [&](const lapack::Routine& routine) {
    std::optional<lapack::LapackCall> call;
    if (const QuietArithmetic arithmetic; routine.is_valid()) call.emplace(arguments, routine);
    if (!call || !(routine.has_ample_workspace() || has_what_a_query_asks(binding, frame, arguments, signature)))
      return;
    next = finished();
    const Words words(frame, signature.size());
    bool is_done_by_cpu = false;
    runtime->serve(*call, *binding.blas, frame.return_address, [&](const Decision& decision) {
      is_done_by_cpu = true;
      const auto cpu_lapack = [&] { nesting.run(first_matrix, &frame, [&] { words.call(binding.function); }); };
      decision.belongs_to_gpu ? routine.stand_in_for_gpu(arguments, cpu_lapack) : cpu_lapack();
    });
    if (is_done_by_cpu) return;
    routine.finish(arguments);
    answer_as_query(binding, words, signature);
  });
  return next;
}

// Reads no more than it needs to let a tiny call go on.
template <std::size_t stem, Type type>
void* serve(const Binding& binding, const Frame& frame) {
  static constexpr lapack::Signature signature = lapack::Symbol{stem, type}.signature();
  const auto size_at = [&](std::size_t index) -> Index {
    return binding.blas->wide_integers ? *frame.address<std::int64_t>(index) : *frame.address<std::int32_t>(index);
  };
  constexpr std::string_view letters = signature.text();
  constexpr lapack::TinyOrder tiny = lapack::tiny_order_of({stem, type});
  if (Runtime::skips_tiny_calls.load(std::memory_order_relaxed) && lapack::is_tiny(letters, tiny, size_at))
    return binding.function;
  return serve_in_full({stem, type}, letters, binding, frame);
}

}  // namespace

decltype(Binding::serve) server_of(lapack::Symbol symbol) {
  static constexpr auto servers = []<std::size_t... index>(std::index_sequence<index...>) {
    return std::array{serve<index / type_count, static_cast<Type>(index % type_count)>...};
  }
  (std::make_index_sequence<lapack::stems.size() * type_count>());
  return servers[symbol.stem * type_count + static_cast<std::size_t>(symbol.type)];
}

void call_in_vain(lapack::Symbol symbol, void* function) {
  const lapack::Signature signature = symbol.signature();
  std::array<std::array<std::int64_t, 4>, lapack::most_arguments> values{};
  Words words;
  for (std::size_t index = 0; const char letter : signature.text()) {
    values[index][0] = lapack::is_option(letter)          ? letter
                       : letter == 'q'                    ? query
                       : lapack::is_one_of(letter, "lib") ? 1
                                                          : 0;
    words.set_address(index, values[index].data());
    ++index;
  }
  words.call(function);
}

}  // namespace liftblas
