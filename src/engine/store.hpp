// Copies of the caller's matrices that stay on a card from one call to the next. It only finds candidates: whether one
// holds what a call wants is for gpu/keeping to prove.
#pragma once

#include <atomic>
#include <optional>

#include "engine/memory_pool.hpp"
#include "engine/scan.hpp"
#include "engine/steps.hpp"
#include "matrix/digest.hpp"
#include "matrix/glimpse.hpp"

namespace liftblas {

// All that a thread did before it took one is visible to the thread that takes a later one.
enum class Moment : std::uint64_t {};

inline Moment next_moment() {
  static constinit std::atomic<std::uint64_t> count = 0;
  return Moment{++count};
}

// What a matrix held under a mask.
struct Contents {
  Mask mask;
  std::vector<Digest> digests;
  // If it was read on the host, and in which precision.
  Scan::Part extremes;
  bool is_single = false;
};

class Store {
 public:
  // Nothing writes to the buffer, unless it also clears `contents` and `read_after`.
  struct Entry {
    HostBlock block;  // where it came from or went to, which may have been freed since
    Glimpse glimpse;
    DeviceBuffer buffer;
    std::vector<std::shared_ptr<const Contents>> contents;
    // A call that had begun by then might have read the very same numbers itself, as do threads that split a product.
    Moment read_after{};
    bool is_result = false;
    // The route counts on it, or the present call may want it. Any other gives way before the pool grows.
    bool is_counted_on = false;
    bool is_wanted = false;

    [[nodiscard]] DeviceView view() const { return {buffer.address(), leading_dimension(block.rows)}; }
    [[nodiscard]] bool is_like(const HostBlock& wanted, const Glimpse& seen) const;
    // Where `wanted` lies within it, if it does.
    [[nodiscard]] std::optional<Rect> place_of(const HostBlock& wanted) const;
  };

  // The newest that passes. A call takes it out, so that nothing evicts it meanwhile, and puts it back if it succeeds.
  template <class Test>
  std::optional<Entry> take(const Test& test) {
    const auto found = std::find_if(entries_.rbegin(), entries_.rend(), test);
    if (found == entries_.rend()) return {};
    Entry entry = std::move(*found);
    entries_.erase(std::next(found).base());
    return entry;
  }

  // It replaces what was kept of the same memory.
  void put(Entry entry);
  // Until the end of the run. False if it has nothing like it.
  bool want(const HostBlock& wanted, const Glimpse& seen);
  void note_end_of_run();

  // Each fails if there is none.
  bool evict_unwanted();
  bool evict_oldest();

  [[nodiscard]] bool is_empty() const { return entries_.empty(); }

 private:
  std::vector<Entry> entries_;
};

}  // namespace liftblas
