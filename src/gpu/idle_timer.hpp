#pragma once

#include <pthread.h>

#include <atomic>
#include <functional>
#include <optional>

#include "system/futex.hpp"

namespace liftblas {

// Calls a function on a thread of its own, some seconds after the latest touch(). Then it sleeps until the next.
class IdleTimer {
 public:
  IdleTimer(double seconds, std::function<void()> on_idle) : seconds_(seconds), on_idle_(std::move(on_idle)) {}
  ~IdleTimer();
  IdleTimer(const IdleTimer&) = delete;
  IdleTimer& operator=(const IdleTimer&) = delete;

  // One thread at a time calls this.
  void touch();

 private:
  enum State : std::uint32_t { asleep, counting, stopping };

  void serve();

  double seconds_;
  std::function<void()> on_idle_;
  std::atomic<double> deadline_{0};
  Futex state_{asleep};
  std::optional<pthread_t> thread_;
};

}  // namespace liftblas
