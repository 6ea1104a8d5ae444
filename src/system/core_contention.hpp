// A thread that spins yields its core to others. But some keep it until the kernel's next tick, for milliseconds: the
// idle threads of OpenBLAS from 0.3.27 on do, for a tenth of a second after each of its calls.
#pragma once

#include <sched.h>

#include <algorithm>
#include <atomic>

#include "system/clock.hpp"

namespace liftblas {

class CoreContention {
 public:
  // Until then a yield that takes long means nothing. Beside threads that yield, ours may end up on one core together,
  // and must go on taking turns.
  void expect() { are_expected_ = true; }

  [[nodiscard]] bool is_present(double time) const { return remembered_until_ > time + 2 * seconds_a_slow_yield; }

  void note_yield(double made, double returned) {
    if (returned - made < longest_fair_use || !are_expected_) return;
    remembered_until_ = std::clamp(remembered_until_ + seconds_a_slow_yield, returned + seconds_a_slow_yield,
                                   returned + longest_memory);
  }

 private:
  // Less than the shortest slice that the kernel gives a thread.
  static constexpr double longest_fair_use = 0.6e-3;
  // One or two slow yields may be of our own threads. Forgetting costs a tick, when they are still there.
  static constexpr double seconds_a_slow_yield = 0.25;
  static constexpr double longest_memory = 1.5;

  std::atomic<bool> are_expected_ = false;
  std::atomic<double> remembered_until_ = 0;
};

inline constinit CoreContention core_contention;

inline void yield_core() {
  const double made = now();
  if (core_contention.is_present(made)) return __builtin_ia32_pause();
  sched_yield();
  core_contention.note_yield(made, now());
}

}  // namespace liftblas
