// A well-formed step of any kind, made from the types of its fields alone.
#pragma once

#include <utility>

#include "device/any_step.hpp"
#include "tests/support/problem.hpp"

namespace liftblas::testing {

inline constexpr Index most_operands = 6;

template <class Field, class Fields>
concept DrawnBy = requires(Fields& fields, Field& field) {
  fields.draw(field);
};

// Each operand lies at the start of a slot of its own, and each size is one of the two given.
struct StepFields {
  Random& random;
  std::byte* next_slot;
  Index slot_bytes;
  std::array<Index, 2> sizes;

  template <class Field>
  Field any_of(std::initializer_list<Field> values) {
    return values.begin()[random() % values.size()];
  }
  void draw(void*& field) { field = std::exchange(next_slot, next_slot + slot_bytes); }
  void draw(Index& field) { field = sizes[random() % 2]; }
  void draw(double& field) { field = any_of({0.0, 1.0, -0.375}); }
  void draw(Op& field) { field = any_of({Op::none, Op::transpose, Op::adjoint}); }
  void draw(Diag& field) { field = any_of({Diag::non_unit, Diag::unit}); }
  void draw(Side& field) { field = any_of({Side::left, Side::right}); }
  void draw(Uplo& field) { field = any_of({Uplo::lower, Uplo::upper, Uplo::full}); }
  void draw(steps::Matrix& field) {
    draw(field.data);
    draw(field.rows);
    draw(field.cols);
    field.ld = field.rows + any_of({0, 3});
  }

  template <DrawnBy<StepFields> Field>
  operator Field() {
    Field field{};
    draw(field);
    return field;
  }

  template <class Step, class... Earlier>
  Step make(Earlier&... earlier) {
    if constexpr (requires { Step{earlier..., *this}; }) {
      return make<Step>(earlier..., *this);
    } else {
      return Step{earlier...};
    }
  }
};

inline AnyStep random_step(std::uint32_t kind, Type type, const StepFields& first) {
  return AnyStep{kind}.visit([&]<class Step>(const Step& /*blank*/) {
    for (;;) {
      StepFields fields = first;
      if (const Step step = fields.make<Step>(); step.is_well_formed()) return AnyStep::of(step, type);
    }
  });
}

}  // namespace liftblas::testing
