// Whose turn it is to use the GPU. Unlike a mutex, it is never waited for without bound, and it survives a holder who
// pauses for a signal handler and never comes back.
#pragma once

#include <pthread.h>

#include <algorithm>
#include <atomic>

#include "system/futex.hpp"
#include "system/shield.hpp"

namespace liftblas {

class Turn {
 public:
  bool try_take() {
    std::uint32_t state = state_;
    // A pause is short unless the handler has jumped out of the call, and then its own thread may call again at once.
    const bool is_open =
        state == vacant || (state == paused && (pauser_ == pthread_self() || silence() > pause_seconds));
    if (!is_open || !state_.compare_exchange_strong(state, held)) return false;
    beat(now());
    return true;
  }

  void release() {
    expected_end_ = 0;
    state_ = vacant;
    if (waiters_ > 0) wake(state_);
  }

  void pause() {
    pauser_ = pthread_self();
    beat(now());
    state_ = paused;
  }

  // The holder's sign of life.
  void beat(double time) { last_beat_.store(time, std::memory_order_relaxed); }
  void expect_end_in(double seconds) { expected_end_ = now() + seconds; }

  // An estimate of the wait, were the caller to join it now.
  [[nodiscard]] double busy_seconds() const {
    if (state_ != held) return 0;
    constexpr double least = 50e-6;
    return std::max(expected_end_ - now(), least) * (1 + waiters_);
  }

  // Waits a little. False at the deadline, or if the holder may be stuck on a lock that the caller holds.
  bool wait(double deadline) {
    const QuietArithmetic arithmetic;
    const std::uint32_t state = state_;
    const double left = deadline - now();
    if (left <= 0) return false;
    if (state == vacant) return true;
    const bool was_silent = state == held && silence() > stuck_seconds;
    ++waiters_;
    wait_while(state_, state, std::min(left, was_silent ? 1e-3 : pause_seconds));
    --waiters_;
    // Asked twice, because a new holder may not have had the time to beat.
    return !was_silent || state_ != held || silence() <= stuck_seconds;
  }

 private:
  enum State : std::uint32_t { vacant, held, paused };
  static constexpr double pause_seconds = 0.1;
  static constexpr double stuck_seconds = 5;

  [[nodiscard]] double silence() const { return now() - last_beat_.load(std::memory_order_relaxed); }

  Futex state_{vacant};
  std::atomic<int> waiters_{0};
  std::atomic<pthread_t> pauser_{};
  std::atomic<double> last_beat_{0};
  std::atomic<double> expected_end_{0};
};

}  // namespace liftblas
