// The order of a call's block operations. Where blocks lie on the card is decided in placement.hpp.
#pragma once

#include <optional>
#include <variant>

#include "blas/decompose.hpp"
#include "blas/planner/tiling.hpp"
#include "system/generator.hpp"

namespace liftblas {

// Gives a block of an input one place on the card. Its parts go up when they are first read.
struct Keep {
  Block block;
};

// Ends every Keep so far.
struct Forget {};

// Gives a part of the result a place on the card.
struct Open {
  Rect rect;
};

// A part of the result is final.
struct Commit {
  Rect rect;
};

using Instruction = std::variant<Keep, Forget, Open, BlockCall, Commit>;
using Schedule = Generator<Instruction>;

template <class Value>
struct ByOperand : std::array<Value, 3> {
  Value& operator[](Operand operand) { return this->at(static_cast<std::size_t>(operand)); }
  const Value& operator[](Operand operand) const { return this->at(static_cast<std::size_t>(operand)); }
};

using OperandSet = ByOperand<bool>;
inline constexpr std::array all_operands{Operand::a, Operand::b, Operand::c};

// A call's part on one card.
struct Share {
  Call call;
  Rect region;
  Tiling tiling;
  // Each of these has one place throughout, where it may be from an earlier call, and stays for a later one.
  OperandSet held{};

  // Whether the blocks of a band are finished from its far end. A triangle starts at its narrow end, where a block
  // needs the least of the factors.
  [[nodiscard]] bool goes_backward() const {
    return finishes_backward(call) || mask_of(call, Operand::c).part == Uplo::lower;
  }
};

// An abridged schedule leaves out the middle of each long run of like steps. It is short whatever the call's size, and
// still has the largest blocks.
enum class Detail { whole, abridged };

Schedule make_schedule(Share share, Detail detail);

}  // namespace liftblas
