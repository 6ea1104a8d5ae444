#include "engine/strided_copy.hpp"

#include <immintrin.h>
#include <sched.h>

#include <algorithm>
#include <cstring>
#include <span>

#include "system/clock.hpp"
#include "system/shield.hpp"
#include "system/thread.hpp"

namespace liftblas {
namespace {

constexpr double crew_spin_seconds = 300e-6;
// Starting a thread blocks the caller's signals for a moment, so the helpers stay for the next series.
constexpr double crew_sleep_seconds = 0.2;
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

void CopyCrew::share(const StridedCopy& copy, int threads) {
  const std::span seats = std::span(seats_).first(std::clamp(threads, 1, most_threads) - 1);
  const Index parts = std::ssize(seats) + 1;
  const unsigned forks = forks_;
  is_sharing_.store(true, std::memory_order_relaxed);
  wanted_helpers_.store(seats.size(), std::memory_order_relaxed);
  for (Index index = 1; Seat & seat : seats) {
    seat.part = copy.part(index++, parts);
    seat.state.store(State::offered, std::memory_order_release);
  }
  // The first helper hires the second, and so on.
  if (!seats.empty()) hire(seats.front());
  if (has_sleepers_ && has_sleepers_.exchange(false)) {
    ++wake_ups_;
    wake(wake_ups_);
  }
  copy.part(0, parts).run();
  for (Seat& seat : seats) {
    State offered = State::offered;
    if (seat.state == offered && seat.state.compare_exchange_strong(offered, State::idle)) seat.part.run();
  }
  wait_for_helpers();
  is_sharing_.store(false, std::memory_order_relaxed);
  // A signal handler has forked, and this is the child, which has no helpers.
  if (forks_ != forks) copy.run();
}

void CopyCrew::call_off() {
  if (!is_sharing_.load(std::memory_order_relaxed)) return;
  for (Seat& seat : seats_) {
    State offered = State::offered;
    seat.state.compare_exchange_strong(offered, State::idle);
  }
  wait_for_helpers();
  is_sharing_ = false;
}

void CopyCrew::wait_for_helpers() const {
  for (const Seat& seat : seats_) {
    for (int spin = 1; seat.state.load(std::memory_order_acquire) != State::idle; ++spin)
      spin % spins == 0 ? static_cast<void>(sched_yield()) : _mm_pause();
  }
}

void CopyCrew::hire(Seat& seat) {
  if (seat.is_manned || now() < next_hiring_) return;
  const Shield shield;
  if (seat.is_manned.exchange(true)) return;
  seat.crew = this;
  if (const std::optional<pthread_t> thread = start_thread("liftblas-stride", serve, &seat)) {
    pthread_detach(*thread);
  } else {
    seat.is_manned = false;
    next_hiring_ = now() + 1;
  }
}

void* CopyCrew::serve(void* own) {
  Seat& seat = *static_cast<Seat*>(own);
  CopyCrew& crew = *seat.crew;
  for (bool is_woken = true; is_woken;) {
    crew.work_while_busy(seat);
    const std::uint32_t wake_ups = crew.wake_ups_;
    crew.has_sleepers_ = true;
    wait_while(crew.wake_ups_, wake_ups, crew_sleep_seconds);
    is_woken =
        crew.wake_ups_ != wake_ups && static_cast<std::size_t>(&seat - crew.seats_.data()) < crew.wanted_helpers_;
  }
  seat.is_manned = false;
  return nullptr;
}

// It always yields: a part that it is late for falls to the caller, and the core may be another program's.
void CopyCrew::work_while_busy(Seat& seat) {
  const auto next = static_cast<std::size_t>(&seat - seats_.data()) + 1;
  for (double deadline = now() + crew_spin_seconds; now() < deadline; sched_yield()) {
    if (next < wanted_helpers_) hire(seats_[next]);
    bool has_worked = false;
    for (int spin = 0; spin < spins; ++spin, _mm_pause()) {
      State offered = State::offered;
      if (seat.state != offered || !seat.state.compare_exchange_strong(offered, State::taken)) continue;
      seat.part.run();
      seat.state.store(State::idle, std::memory_order_release);
      has_worked = true;
      spin = 0;
    }
    // Another part may be held up, as by the clearing of a huge page.
    if (has_worked || (next <= wanted_helpers_ && is_sharing_.load(std::memory_order_relaxed)))
      deadline = now() + crew_spin_seconds;
  }
}

void CopyCrew::after_fork_in_child() {
  ++forks_;
  is_sharing_ = false;
  for (Seat& seat : seats_) {
    seat.state = State::idle;
    seat.is_manned = false;
  }
}

}  // namespace liftblas
