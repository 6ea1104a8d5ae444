#include "blas/transposition.hpp"

#include <algorithm>

#include "system/clock.hpp"
#include "system/jump_guard.hpp"
#include "system/signal_block.hpp"

namespace liftblas {
namespace {

constexpr Index least_stride = 256;
constexpr Index least_count_a_thread = 256;
// A program that pauses for longer is doing something else between the copies.
constexpr double longest_pause = 200e-6;
// By then a series has lasted much longer than starting a thread takes.
constexpr double seconds_before_sharing = 2e-3;
// A quicker copy lies in the cache, and would lose more by the helpers than it gains.
constexpr double least_seconds_a_copy = 4e-6;
constexpr unsigned copies_a_look = 32;
constexpr double first_credit = 5e-3;

bool may_overlap(const StridedCopy& copy) {
  return copy.to < copy.from + copy.count * copy.from_stride && copy.from < copy.to + copy.count * copy.to_stride;
}

}  // namespace

bool Transposition::may_gain(const StridedCopy& copy) {
  constexpr auto relaxed = std::memory_order_relaxed;
  const auto [near, far] = std::minmax(copy.to_stride, copy.from_stride);
  if (near != copy.element_size || far < least_stride || may_overlap(copy)) return false;
  const std::byte* const scattered = copy.to_stride == far ? copy.to : copy.from;
  const bool goes_on = next_.load(relaxed) == scattered;
  next_.store(scattered + copy.element_size, relaxed);
  if (!goes_on || is_slow_.load(relaxed)) return goes_on;
  const unsigned untimed = untimed_copies_.load(relaxed) + 1;
  untimed_copies_.store(untimed, relaxed);
  if (untimed % copies_a_look == 0) look_at_pace();
  return false;
}

void Transposition::look_at_pace() {
  const QuietArithmetic arithmetic;
  const double time = now();
  is_slow_ = time - latest_look_.exchange(time) > copies_a_look * least_seconds_a_copy;
}

void Transposition::begin_series() {
  seconds_alone_ = 0;
  elements_alone_ = 0;
  credit_ = first_credit;
}

// Where other programs have the cores, helpers only cause waits. They are then left out of the rest of the series.
void Transposition::run(const StridedCopy& copy, FunctionRef<void()> alone, FunctionRef<int()> threads) {
  const QuietArithmetic arithmetic;
  const JumpGuard guard([&] {
    if (owner_ != &arithmetic) return;
    pool_.call_off();
    owner_ = nullptr;
  });
  if (const void* nobody = nullptr; !owner_.compare_exchange_strong(nobody, &arithmetic)) return alone();
  const double started = now();
  if (started - latest_end_ > longest_pause) begin_series();
  const auto elements = static_cast<double>(copy.count);
  const bool is_long_series = seconds_alone_ > seconds_before_sharing;
  if (is_long_series && credit_ > 0) {
    pool_.share(copy, static_cast<int>(std::min<Index>(threads(), copy.count / least_count_a_thread)));
    latest_end_ = now();
    credit_ += elements * seconds_alone_ / elements_alone_ - (latest_end_ - started);
    return;
  }
  alone();
  latest_end_ = now();
  seconds_alone_ += latest_end_ - started;
  elements_alone_ += elements;
  // Only some copies of a series have to wait for the memory, so one does not tell.
  if (elements_alone_ < 16 * elements || elements * seconds_alone_ >= least_seconds_a_copy * elements_alone_) return;
  // It is the program that takes its time.
  begin_series();
  is_slow_ = false;
}

void Transposition::after_fork_in_child() {
  owner_ = nullptr;
  pool_.after_fork_in_child();
}

}  // namespace liftblas
