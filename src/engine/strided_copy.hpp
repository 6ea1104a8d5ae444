// Copies of long vectors whose elements lie far apart. One core waits for the memory at each element, so many cores
// are many times as fast.
#pragma once

#include <array>
#include <atomic>
#include <cstddef>

#include "matrix/types.hpp"
#include "system/futex.hpp"

namespace liftblas {

struct StridedCopy {
  std::byte* to = nullptr;
  const std::byte* from = nullptr;
  // In bytes, and positive.
  Index to_stride = 0;
  Index from_stride = 0;
  Index count = 0;
  Index element_size = 0;

  void run() const;
  [[nodiscard]] StridedCopy part(Index index, Index parts) const;
};

// Threads that share one copy after another. Each gets the same part of every copy, whose neighbours are then in its
// cache. They spin between copies, sleep when none has come for a moment, and end soon after.
class StridedCopyPool {
 public:
  static constexpr int most_threads = 16;

  // One thread at a time. It runs any part that no helper has begun.
  void share(const StridedCopy& copy, int threads);
  // For a caller who leaves share() by a jump. After this, no helper touches its memory.
  void call_off();
  void after_fork_in_child();

 private:
  enum class State : std::uint8_t { idle, offered, taken };

  struct alignas(128) Helper {
    StridedCopy part;
    std::atomic<State> state{State::idle};
    // On a line of their own, which the caller can keep.
    alignas(64) std::atomic<bool> has_thread{false};
    StridedCopyPool* pool = nullptr;
  };

  static void* serve(void* helper);
  void start_helper(Helper& helper);
  void work_while_busy(Helper& helper);
  void wait_for_helpers() const;

  std::array<Helper, most_threads - 1> helpers_{};
  std::atomic<bool> is_sharing_{false};
  std::atomic<std::size_t> wanted_helpers_{0};
  std::atomic<bool> has_sleepers_{false};
  Futex wake_ups_{0};
  std::atomic<unsigned> forks_{0};
  std::atomic<double> next_start_{0};
};

}  // namespace liftblas
