// Copies of the caller's matrices that stay on a card from one call to the next.
//
// A copy serves only a call that had begun before it was read: that call might have read the very same numbers itself.
// So it is with threads that split one product, and all pass the same large factor.
#pragma once

#include <atomic>
#include <optional>

#include "engine/memory_pool.hpp"

namespace liftblas {

// All that a thread did before it took one is visible to the thread that takes a later one.
enum class Moment : std::uint64_t {};

inline Moment next_moment() {
  static constinit std::atomic<std::uint64_t> count = 0;
  return Moment{++count};
}

class Store {
 public:
  struct Entry {
    HostBlock block;
    Moment read_after;
    DeviceBuffer buffer;
  };

  // A call takes it out, so that nothing evicts it meanwhile, and puts it back if it succeeds.
  std::optional<Entry> take(const HostBlock& wanted, Moment call_begun) {
    const auto found = std::ranges::find_if(entries_, [&](const Entry& entry) {
      return call_begun < entry.read_after && wanted.data == entry.block.data && wanted.ld == entry.block.ld &&
             wanted.element_size == entry.block.element_size && whole(wanted) == whole(entry.block);
    });
    if (found == entries_.end()) return {};
    Entry entry = std::move(*found);
    entries_.erase(found);
    return entry;
  }

  void put(Entry entry) {
    if (entries_.size() == most_entries) evict_oldest();
    entries_.push_back(std::move(entry));
  }

  // Fails if there is none.
  bool evict_oldest() {
    if (entries_.empty()) return false;
    entries_.erase(entries_.begin());
    return true;
  }

 private:
  static constexpr std::size_t most_entries = 16;

  std::vector<Entry> entries_;
};

}  // namespace liftblas
