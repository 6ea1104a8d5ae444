#include "gpu/idle_timer.hpp"

#include "system/thread.hpp"

namespace liftblas {

IdleTimer::~IdleTimer() {
  state_ = stopping;
  wake(state_);
  if (thread_) pthread_join(*thread_, nullptr);
}

void IdleTimer::touch() {
  deadline_ = now() + seconds_;
  if (state_.exchange(counting) == counting) return;
  const auto body = [](void* timer) -> void* {
    static_cast<IdleTimer*>(timer)->serve();
    return nullptr;
  };
  if (!thread_) thread_ = start_thread("liftblas-idle", body, this);
  if (!thread_) state_ = asleep;
  wake(state_);
}

void IdleTimer::serve() {
  for (std::uint32_t state = state_; state != stopping; state = state_) {
    if (state == asleep) {
      wait_while(state_, asleep);
    } else if (const double left = deadline_ - now(); left > 0) {
      wait_while(state_, counting, left);
    } else if (state_.compare_exchange_strong(state, asleep)) {
      on_idle_();
    }
  }
}

}  // namespace liftblas
