#pragma once

#include <cstring>

#include "device/steps.hpp"

namespace liftblas {

// One of steps::All as plain data, which passes between processes.
struct AnyStep {
  static constexpr std::size_t kind_count = std::tuple_size_v<steps::All>;

  std::uint32_t kind;  // its place in that list
  Type type;
  liftblas_math math;  // strict, or emulated where the library can
  void* workspace;
  std::size_t workspace_bytes;
  std::array<std::uint64_t, 13> fields;

  template <class Step, std::uint32_t kind = 0>
  static AnyStep of(const Step& step, Type type, liftblas_math math = LIFTBLAS_MATH_STRICT) {
    static_assert(sizeof step <= sizeof fields);
    if constexpr (std::is_same_v<Step, std::tuple_element_t<kind, steps::All>>) {
      AnyStep any{kind, type, math};
      std::memcpy(any.fields.data(), &step, sizeof step);
      return any;
    } else {
      return of<Step, kind + 1>(step, type, math);
    }
  }

  // Calls `use` with the step in its own type. Its kind must be below kind_count.
  template <std::uint32_t candidate = 0, class Use>
  auto visit(const Use& use) const {
    if constexpr (candidate + 1 < kind_count) {
      if (kind != candidate) return visit<candidate + 1>(use);
    }
    std::tuple_element_t<candidate, steps::All> step;
    std::memcpy(static_cast<void*>(&step), fields.data(), sizeof step);
    return use(step);
  }

  [[nodiscard]] steps::Needs needs() const {
    return visit([](const auto& step) { return step.traits.needs; });
  }

  template <class Use>
  void for_each_operand(const Use& use) const {
    visit([&](const auto& step) { std::ranges::for_each(step.operands(type), use); });
  }
};

}  // namespace liftblas
