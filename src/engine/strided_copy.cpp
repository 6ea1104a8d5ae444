#include "engine/strided_copy.hpp"

#include <immintrin.h>
#include <sched.h>

#include <algorithm>
#include <cstring>
#include <span>

#include "system/clock.hpp"
#include "system/signal_block.hpp"
#include "system/thread.hpp"

namespace liftblas {
namespace {

constexpr double helper_spin_seconds = 300e-6;
// Starting a thread blocks the caller's signals for a moment, so the helpers stay for the next series.
constexpr double helper_sleep_seconds = 0.2;
// Between two looks at the clock, or two offers of the core to another thread.
constexpr int spins = 256;
constexpr Index elements_ahead = 16;

template <std::size_t size>
void copy_elements(const StridedCopy& copy) {
  const auto [to, from, to_stride, from_stride, count, element_size] = copy;
  for (Index i = 0; i < count; ++i) {
    // The core reads ahead by itself, but writes in order.
    if (to_stride > from_stride && i + elements_ahead < count)
      _mm_prefetch(to + (i + elements_ahead) * to_stride, _MM_HINT_T1);
    std::memcpy(to + i * to_stride, from + i * from_stride, size);
  }
}

}  // namespace

void StridedCopy::run() const {
  element_size == 4 ? copy_elements<4>(*this) : element_size == 8 ? copy_elements<8>(*this) : copy_elements<16>(*this);
}

StridedCopy StridedCopy::part(Index index, Index parts) const {
  const Index begin = count * index / parts, end = count * (index + 1) / parts;
  return {to + begin * to_stride, from + begin * from_stride, to_stride, from_stride, end - begin, element_size};
}

void StridedCopyPool::share(const StridedCopy& copy, int threads) {
  const std::span helpers = std::span(helpers_).first(std::clamp(threads, 1, most_threads) - 1);
  const Index parts = std::ssize(helpers) + 1;
  const unsigned forks = forks_;
  is_sharing_.store(true, std::memory_order_relaxed);
  wanted_helpers_.store(helpers.size(), std::memory_order_relaxed);
  for (Index index = 1; Helper & helper : helpers) {
    helper.part = copy.part(index++, parts);
    helper.state.store(State::offered, std::memory_order_release);
  }
  // The first helper starts the second, and so on.
  if (!helpers.empty()) start_helper(helpers.front());
  if (has_sleepers_ && has_sleepers_.exchange(false)) {
    ++wake_ups_;
    wake(wake_ups_);
  }
  copy.part(0, parts).run();
  for (Helper& helper : helpers) {
    State offered = State::offered;
    if (helper.state == offered && helper.state.compare_exchange_strong(offered, State::idle)) helper.part.run();
  }
  wait_for_helpers();
  is_sharing_.store(false, std::memory_order_relaxed);
  // A signal handler has forked, and this is the child, which has no helpers.
  if (forks_ != forks) copy.run();
}

void StridedCopyPool::call_off() {
  if (!is_sharing_.load(std::memory_order_relaxed)) return;
  for (Helper& helper : helpers_) {
    State offered = State::offered;
    helper.state.compare_exchange_strong(offered, State::idle);
  }
  wait_for_helpers();
  is_sharing_ = false;
}

void StridedCopyPool::wait_for_helpers() const {
  for (const Helper& helper : helpers_) {
    for (int spin = 1; helper.state.load(std::memory_order_acquire) != State::idle; ++spin)
      spin % spins == 0 ? static_cast<void>(sched_yield()) : _mm_pause();
  }
}

void StridedCopyPool::start_helper(Helper& helper) {
  if (helper.has_thread || now() < next_start_) return;
  const SignalBlock signal_block;
  if (helper.has_thread.exchange(true)) return;
  helper.pool = this;
  if (const std::optional<pthread_t> thread = start_thread("liftblas-stride", serve, &helper)) {
    pthread_detach(*thread);
  } else {
    helper.has_thread = false;
    next_start_ = now() + 1;
  }
}

void* StridedCopyPool::serve(void* own) {
  Helper& helper = *static_cast<Helper*>(own);
  StridedCopyPool& pool = *helper.pool;
  for (bool is_woken = true; is_woken;) {
    pool.work_while_busy(helper);
    const std::uint32_t wake_ups = pool.wake_ups_;
    pool.has_sleepers_ = true;
    wait_while(pool.wake_ups_, wake_ups, helper_sleep_seconds);
    is_woken =
        pool.wake_ups_ != wake_ups && static_cast<std::size_t>(&helper - pool.helpers_.data()) < pool.wanted_helpers_;
  }
  helper.has_thread = false;
  return nullptr;
}

// It always yields: a part that it is late for falls to the caller, and the core may be another program's.
void StridedCopyPool::work_while_busy(Helper& helper) {
  const auto next = static_cast<std::size_t>(&helper - helpers_.data()) + 1;
  for (double deadline = now() + helper_spin_seconds; now() < deadline; sched_yield()) {
    if (next < wanted_helpers_) start_helper(helpers_[next]);
    bool has_worked = false;
    for (int spin = 0; spin < spins; ++spin, _mm_pause()) {
      State offered = State::offered;
      if (helper.state != offered || !helper.state.compare_exchange_strong(offered, State::taken)) continue;
      helper.part.run();
      helper.state.store(State::idle, std::memory_order_release);
      has_worked = true;
      spin = 0;
    }
    // Another part may be held up, as by the clearing of a huge page.
    if (has_worked || (next <= wanted_helpers_ && is_sharing_.load(std::memory_order_relaxed)))
      deadline = now() + helper_spin_seconds;
  }
}

void StridedCopyPool::after_fork_in_child() {
  ++forks_;
  is_sharing_ = false;
  for (Helper& helper : helpers_) {
    helper.state = State::idle;
    helper.has_thread = false;
  }
}

}  // namespace liftblas
