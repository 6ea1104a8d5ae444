// Linux gives a process's signal to its main thread, unless that blocks it. Under a SignalBlock it would go to another
// thread, such as the CPU BLAS's, where a handler that jumps back into the program crashes. A thread that waits here
// draws such signals as if it had not blocked them, and keeps them for itself.
#pragma once

#include <array>
#include <csignal>

#include "system/signal_block.hpp"

namespace liftblas {

class CaughtSignals {
 public:
  explicit CaughtSignals(const SignalBlock& signal_block) : awaited_(signal_block.held_back()) {}
  ~CaughtSignals() { make_pending(); }
  CaughtSignals(const CaughtSignals&) = delete;
  CaughtSignals& operator=(const CaughtSignals&) = delete;

  // It may return early.
  void wait(double seconds);
  [[nodiscard]] bool has_any() const { return count_ > 0; }
  // For this thread, with their senders' details, until the SignalBlock is lifted.
  void make_pending();

 private:
  sigset_t awaited_;
  std::array<siginfo_t, 4> caught_{};
  std::size_t count_ = 0;
};

}  // namespace liftblas
