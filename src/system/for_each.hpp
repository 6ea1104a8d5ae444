#pragma once

#include <cstddef>

#include "system/function_ref.hpp"

namespace liftblas {

// Runs `piece` for each number below `pieces`, in any order and on any threads. It may throw to cancel the rest, once
// no piece is running.
using ForEach = FunctionRef<void(std::size_t pieces, FunctionRef<void(std::size_t)> piece)>;

inline void on_this_thread(std::size_t pieces, FunctionRef<void(std::size_t)> piece) {
  for (std::size_t index = 0; index < pieces; ++index) piece(index);
}

inline constexpr std::size_t most_pieces_at_once = 1024;

}  // namespace liftblas
