// The order of a call's block operations. Where blocks lie on the card is decided in placement.hpp.
#pragma once

#include <variant>
#include <vector>

#include "blas/decompose.hpp"
#include "planner/tiling.hpp"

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
using Schedule = std::vector<Instruction>;

Schedule make_schedule(const Call& call, const Rect& region, const Tiling& tiling);

}  // namespace liftblas
