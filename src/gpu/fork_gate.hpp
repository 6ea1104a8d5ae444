// Keeps a fork from happening while another thread is inside CUDA. The child would inherit CUDA's locks held, and hang
// in CUDA's exit handlers. Both sides wait for a bounded time.
#pragma once

#include <pthread.h>

#include <atomic>

#include "system/futex.hpp"
#include "system/shield.hpp"

namespace liftblas {

class ForkGate {
 public:
  // For the holder of the turn.
  void enter() {
    insider_ = pthread_self();
    for (const double deadline = now() + patience;;) {
      is_inside_ = 1;
      const std::uint32_t forks = forks_;
      if (forks == 0 || now() > deadline) return;
      leave();
      wait_while(forks_, forks, patience);
    }
  }

  void leave() {
    is_inside_ = 0;
    if (forks_ > 0) wake(is_inside_);
  }

  // Between two calls into CUDA.
  void let_forks_through() {
    if (forks_ > 0) enter();
  }

  void before_fork() {
    ++forks_;
    // The driver itself forks while it starts.
    if (is_inside_ == 0 || insider_ == pthread_self()) return;
    const Shield shield;
    for (const double deadline = now() + patience; is_inside_ == 1 && now() < deadline;)
      wait_while(is_inside_, 1, 0.01);
  }

  void after_fork_in_parent() {
    // A fork that began before the handlers were registered has not been counted.
    for (std::uint32_t forks = forks_; forks > 0 && !forks_.compare_exchange_weak(forks, forks - 1);) continue;
    wake(forks_);
  }

  void after_fork_in_child() { forks_ = 0; }

 private:
  static constexpr double patience = 3;

  Futex is_inside_{0};
  Futex forks_{0};
  std::atomic<pthread_t> insider_{};
};

}  // namespace liftblas
