// Reading a call's arguments from its frame, and calling with them again.
#pragma once

#include <algorithm>
#include <span>
#include <tuple>
#include <type_traits>
#include <utility>

#include "core/api.hpp"

namespace liftblas {

// Calls `function` with the arguments in `frame`.
template <auto function, class Result, class... Arguments>
[[gnu::always_inline]] inline Result apply_as(Result (* /*function*/)(Arguments...), const Frame& frame) {
  const auto argument = [&]<class Argument, std::size_t position>() __attribute__((always_inline)) {
    constexpr std::array is_real{std::is_floating_point_v<Arguments>...};
    constexpr std::size_t index = std::count(is_real.begin(), is_real.begin() + position, is_real[position]);
    if constexpr (is_real[position]) return frame.real<Argument>(index);
    if constexpr (std::is_pointer_v<Argument>) return frame.address<std::remove_pointer_t<Argument>>(index);
    if constexpr (std::is_integral_v<Argument>) return static_cast<Argument>(frame.word(index));
  };
  return [&]<std::size_t... positions>(std::index_sequence<positions...>) __attribute__((always_inline)) {
    return function(argument.template operator()<Arguments, positions>()...);
  }
  (std::index_sequence_for<Arguments...>());
}

template <auto function>
[[gnu::always_inline]] inline auto apply(const Frame& frame) {
  return apply_as<function>(function, frame);
}

// A function's result is in one of these, unless it is a double complex number.
struct ResultRegisters {
  std::uint64_t integer;
  double real;
};

// Enough for any routine, with the hidden lengths of its character arguments.
class Words {
 public:
  // Whatever is not set is 1, which is right for those lengths.
  Words() { values_.fill(1); }
  Words(const Frame& frame, std::size_t count) : Words() {
    for (std::size_t i = 0; i < count; ++i) values_[i] = frame.word(i);
    vectors_ = {frame.vectors[0][0], frame.vectors[1][0]};
  }

  explicit Words(std::span<void* const> addresses) : Words() {
    for (std::size_t i = 0; i < addresses.size(); ++i) set_address(i, addresses[i]);
  }

  void set(std::size_t index, std::uint64_t value) { values_[index] = value; }
  void set_address(std::size_t index, const void* address) { set(index, reinterpret_cast<std::uintptr_t>(address)); }

  // NOLINTNEXTLINE(modernize-use-nodiscard): most routines have no result
  ResultRegisters call(void* function) const {
    return std::apply(
        [&](auto... values) {
          using Function = ResultRegisters(double, double, decltype(values)...);
          return reinterpret_cast<Function*>(function)(vectors_[0], vectors_[1], values...);
        },
        values_);
  }

 private:
  std::array<std::uint64_t, 39> values_;
  std::array<double, 2> vectors_{};
};

// For Binding::serve to return when the call is over.
inline void* finished() {
  return reinterpret_cast<void*>(+[] {});
}

// The same for a function with a result, which takes the place of the first arguments in the stub's own frame.
inline void* finished_with(ResultRegisters result, const Frame& frame) {
  const_cast<Frame&>(frame).registers[0] = result.integer;
  const_cast<Frame&>(frame).vectors[0][0] = result.real;
  return reinterpret_cast<void*>(+[](std::uint64_t integer, double real) { return ResultRegisters{integer, real}; });
}

}  // namespace liftblas
