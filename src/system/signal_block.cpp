#include "system/signal_block.hpp"

#include <pthread.h>

#include <cerrno>

namespace liftblas {
namespace {

sigset_t asynchronous_signals() {
  sigset_t signals;
  sigfillset(&signals);
  // Blocking a fault would kill the process, and garbage collectors rely on handling them.
  for (const int fault : {SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGTRAP, SIGSYS, SIGABRT}) sigdelset(&signals, fault);
  return signals;
}

}  // namespace

void SignalBlock::raise() {
  errno_ = errno;
  sse_mode_ = _mm_getcsr();
  const sigset_t asynchronous = asynchronous_signals();
  pthread_sigmask(SIG_BLOCK, &asynchronous, &caller_mask_);
  pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &cancel_state_);
  _mm_setcsr(_MM_MASK_MASK);
  // fnstenv also masks the x87 traps. <cfenv> would do the same, but needs libm.
  asm volatile("fnstenv %0" : "=m"(x87_environment_));
}

void SignalBlock::lower() {
  asm volatile("fldenv %0" : : "m"(x87_environment_));
  _mm_setcsr(sse_mode_);
  pthread_setcancelstate(cancel_state_, nullptr);
  errno = errno_;
  // Last of all, because a waiting handler runs here and may never return.
  pthread_sigmask(SIG_SETMASK, &caller_mask_, nullptr);
}

sigset_t SignalBlock::held_back() const {
  sigset_t signals = asynchronous_signals();
  for (int signal = 1; signal < NSIG; ++signal) {
    if (sigismember(&caller_mask_, signal) == 1) sigdelset(&signals, signal);
  }
  return signals;
}

bool SignalBlock::holds_back_signal() const {
  sigset_t pending;
  sigpending(&pending);
  for (int signal = 1; signal < NSIG; ++signal) {
    if (sigismember(&pending, signal) == 1 && sigismember(&caller_mask_, signal) == 0) return true;
  }
  return false;
}

}  // namespace liftblas
