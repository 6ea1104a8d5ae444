// Threads that split one product all pass the same large factor. It can stay on the card from one of their calls to the
// next, but only for a call that had begun before it was read: that call might have read the very same numbers itself.
#pragma once

#include <atomic>
#include <cstdint>

#include "matrix/geometry.hpp"

namespace liftblas {

// All that a thread did before it took one is visible to the thread that takes a later one.
enum class Moment : std::uint64_t {};

inline Moment next_moment() {
  static constinit std::atomic<std::uint64_t> count = 0;
  return Moment{++count};
}

// A whole matrix of the caller's, at the start of a card's working memory.
struct HeldInput {
  HostBlock block;
  Moment read_after;

  [[nodiscard]] bool serves(const HostBlock& wanted, Moment call_begun) const {
    return call_begun < read_after && wanted.data == block.data && wanted.ld == block.ld &&
           wanted.element_size == block.element_size && whole(wanted) == whole(block);
  }
};

}  // namespace liftblas
