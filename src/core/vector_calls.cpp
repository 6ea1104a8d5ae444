#include "core/vector_calls.hpp"

#include "core/call_recorder.hpp"
#include "core/frames.hpp"

namespace liftblas {
namespace {

// Timing takes about as long as a thousand elements do.
constexpr std::uint64_t least_elements = 1 << 16;
constexpr std::uint64_t least_elements_on_request = 1 << 12;

[[gnu::noinline]] void* serve_long(VectorSymbol symbol, std::uint64_t elements, const Binding& binding,
                                   const Frame& frame) {
  CallRecorder& recorder = *CallRecorder::if_attached();
  if (elements < least_elements && !recorder.ledger().head.counts_small_calls) return binding.function;
  const VectorRoutine& routine = vector_routines[symbol.number];
  // The registers include the address for a complex dot product.
  const Words words(frame, std::max(routine.words[symbol.is_cblas ? 1 : 0], frame.registers.size()));
  ResultRegisters result{};
  recorder.time_watched(routine.name.data(), "", [&] { result = words.call(binding.function); });
  return finished_with(result, frame);
}

template <VectorSymbol symbol>
void* serve(const Binding& binding, const Frame& frame) {
  constexpr VectorRoutine routine = vector_routines[symbol.number];
  // The lower half of a size is in one place with integers of either width.
  const auto size_at = [&](std::size_t place) -> std::uint64_t {
    return symbol.is_cblas ? static_cast<std::uint32_t>(frame.word(place + routine.level - 1))
                           : *frame.address<const std::uint32_t>(place);
  };
  const std::uint64_t elements = size_at(routine.sizes[0]) * (routine.level == 1 ? 1 : size_at(routine.sizes[1]) + 1);
  return elements < least_elements_on_request ? binding.function : serve_long(symbol, elements, binding, frame);
}

}  // namespace

decltype(Binding::serve) server_of(VectorSymbol symbol) {
  static constexpr auto servers = []<std::size_t... number>(std::index_sequence<number...>) {
    return std::array{std::array{serve<VectorSymbol{number, false}>...},
                      std::array{serve<VectorSymbol{number, true}>...}};
  }
  (std::make_index_sequence<vector_routines.size()>());
  return CallRecorder::attach() == nullptr ? nullptr : servers[symbol.is_cblas ? 1 : 0][symbol.number];
}

}  // namespace liftblas
