// Remembers where the calls from each place in the program go, for a front that serves callers of several BLASes.
#pragma once

#include <array>
#include <atomic>
#include <cstdint>
#include <cstdlib>
#include <new>

#include "core/api.hpp"

namespace liftblas::front {

class CallSites {
 public:
  template <class LookUp>
  [[gnu::always_inline]] Destination find(const void* caller, std::size_t symbol, const LookUp& look_up) {
    std::atomic<Site*>& bucket = buckets_[reinterpret_cast<std::uintptr_t>(caller) / 4 % buckets_.size()];
    for (const Site* site = bucket.load(std::memory_order_acquire); site != nullptr; site = site->next) {
      if (site->caller == caller && site->symbol == symbol) return site->destination;
    }
    return add(bucket, {caller, symbol, look_up(), nullptr});
  }

 private:
  struct Site {
    const void* caller;
    std::size_t symbol;
    Destination destination;
    Site* next;
  };

  [[gnu::noinline]] static Destination add(std::atomic<Site*>& bucket, const Site& found) {
    if (void* memory = std::malloc(sizeof(Site))) {
      Site* const site = new (memory) Site(found);
      while (!bucket.compare_exchange_weak(site->next, site)) continue;
    }
    return found.destination;
  }

  std::array<std::atomic<Site*>, 2048> buckets_{};
};

}  // namespace liftblas::front
