// Waiting on an atomic. Unlike a mutex and a condition variable, this has no state that fork or longjmp could
// leave held, and is no cancellation point.
#pragma once

#include <linux/futex.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <atomic>
#include <climits>
#include <cstdint>

#include "system/clock.hpp"
#include "system/core_contention.hpp"

namespace liftblas {

using Futex = std::atomic<std::uint32_t>;

// All of these may return early.
inline void wait_while(const Futex& futex, std::uint32_t value) {
  syscall(SYS_futex, &futex, FUTEX_WAIT_PRIVATE, value, nullptr);
}

inline void wait_while(const Futex& futex, std::uint32_t value, double seconds) {
  const timespec timeout = to_timespec(seconds);
  syscall(SYS_futex, &futex, FUTEX_WAIT_PRIVATE, value, &timeout);
}

// Quicker to notice a change than a wake-up, at the price of a core. False if there has been none.
inline bool spin_while(const Futex& futex, std::uint32_t value, double seconds) {
  for (const double deadline = now() + seconds; now() < deadline; yield_core()) {
    for (int spin = 0; spin < 64; ++spin, __builtin_ia32_pause()) {
      if (futex != value) return true;
    }
  }
  return false;
}

inline void nap(double seconds) { wait_while(Futex{0}, 0, seconds); }

inline void wake(Futex& futex, int threads = INT_MAX) { syscall(SYS_futex, &futex, FUTEX_WAKE_PRIVATE, threads); }

}  // namespace liftblas
