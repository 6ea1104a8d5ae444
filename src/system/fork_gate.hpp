// Keeps a fork from happening while another thread is in the middle of something, such as loading a library or a call
// into CUDA, whose locks the child would inherit held. Both sides wait for a bounded time.
#pragma once

#include <pthread.h>

#include <atomic>

#include "system/futex.hpp"
#include "system/signal_block.hpp"

namespace liftblas {

class ForkGate {
 public:
  class Inside {
   public:
    explicit Inside(ForkGate& gate) : gate_(gate) { gate_.enter(); }
    ~Inside() { gate_.leave(); }
    Inside(const Inside&) = delete;
    Inside& operator=(const Inside&) = delete;

   private:
    ForkGate& gate_;
  };

  void enter() {
    for (double deadline = 0;;) {
      ++insiders_;
      const std::uint32_t forks = forks_;
      if (forks == 0 || (deadline > 0 && now() > deadline)) break;
      if (deadline == 0) deadline = now() + timeout;
      step_back();
      wait_while(forks_, forks, timeout);
    }
    ++admitted_;
    latest_insider_.store(pthread_self(), std::memory_order_relaxed);
  }

  void leave() {
    pthread_t self = pthread_self();
    latest_insider_.compare_exchange_strong(self, pthread_t{}, std::memory_order_relaxed);
    --admitted_;
    if (is_stuck_) is_stuck_ = false;
    step_back();
  }

  // Until somebody leaves, forks do not wait.
  void note_stuck() { is_stuck_ = true; }

  [[nodiscard]] bool is_empty() const { return insiders_ == 0; }

  void before_fork() {
    ++forks_;
    // NVIDIA's driver itself forks while it starts.
    if (is_empty() || is_stuck_ || latest_insider_ == pthread_self()) return;
    const SignalBlock signal_block;
    const double deadline = now() + timeout;
    for (std::uint32_t insiders = insiders_; insiders > 0; insiders = insiders_) {
      if (now() > deadline) return note_stuck();
      wait_while(insiders_, insiders, 0.01);
    }
  }

  void after_fork_in_parent() {
    // A fork that began before the handlers were registered has not been counted.
    for (std::uint32_t forks = forks_; forks > 0 && !forks_.compare_exchange_weak(forks, forks - 1);) continue;
    wake(forks_);
  }

  // An insider that was not waited for stays counted, so that is_empty() tells the child of it.
  void after_fork_in_child() {
    forks_ = 0;
    insiders_ = admitted_.load();
    is_stuck_ = !is_empty();
  }

 private:
  static constexpr double timeout = 3;

  void step_back() {
    --insiders_;
    if (forks_ > 0) wake(insiders_);
  }

  // With those who are about to see a fork, and step back.
  Futex insiders_{0};
  std::atomic<std::uint32_t> admitted_{0};
  std::atomic<bool> is_stuck_{false};
  Futex forks_{0};
  std::atomic<pthread_t> latest_insider_{};  // until it leaves
};

}  // namespace liftblas
