// Keeps our work and the calling program's thread state apart.
#pragma once

#include <xmmintrin.h>

#include <array>
#include <csignal>
#include <cstdint>

namespace liftblas {

// While it lives, SSE arithmetic neither traps nor leaves flags behind. Cheap enough for every call.
class QuietArithmetic {
 public:
  QuietArithmetic() { _mm_setcsr(default_mode); }
  ~QuietArithmetic() { _mm_setcsr(saved_); }
  QuietArithmetic(const QuietArithmetic&) = delete;
  QuietArithmetic& operator=(const QuietArithmetic&) = delete;

  [[nodiscard]] bool caller_rounds_to_nearest() const { return (saved_ & _MM_ROUND_MASK) == _MM_ROUND_NEAREST; }

 private:
  static constexpr unsigned default_mode = _MM_MASK_MASK | _MM_EXCEPT_INEXACT;
  unsigned saved_ = _mm_getcsr();
};

// For loading libraries, making threads and running plans. While it lives, asynchronous signals and cancellation
// wait, and errno and the floating-point environment are our own. Threads made meanwhile inherit all that.
class SignalBlock {
 public:
  SignalBlock() { raise(); }
  ~SignalBlock() { lower(); }
  SignalBlock(const SignalBlock&) = delete;
  SignalBlock& operator=(const SignalBlock&) = delete;

  // The signals that the caller had open.
  [[nodiscard]] sigset_t held_back() const;
  // Whether a signal would be delivered if the block were lifted.
  [[nodiscard]] bool holds_back_signal() const;
  // Lifts it for a moment. A handler that runs then may never return.
  void let_signals_in() {
    lift_for([] {});
  }
  template <class Function>
  void lift_for(const Function& function) {
    lower();
    function();
    raise();
  }

 private:
  void raise();
  void lower();

  sigset_t caller_mask_{};
  std::array<std::uint32_t, 7> x87_environment_{};
  unsigned sse_mode_ = 0;
  int cancel_state_ = 0;
  int errno_ = 0;
};

}  // namespace liftblas
