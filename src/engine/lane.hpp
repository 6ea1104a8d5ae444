#pragma once

#include <array>
#include <cstddef>
#include <vector>

#include "engine/device.hpp"
#include "system/clock.hpp"

namespace liftblas {

// When one operation of a lane was queued, and when it was seen to have finished.
struct Interval {
  double queued = 0;
  double finished = 0;
};

// Counts the operations of one device queue as they are queued and finish, with an event behind each.
class Lane {
 public:
  Lane(Device& device, liftblas_queue queue, bool keeps_times)
      : device_(device), queue_(queue), keeps_times_(keeps_times) {}

  [[nodiscard]] std::size_t queued() const { return queued_; }
  [[nodiscard]] std::size_t finished() const { return finished_; }
  [[nodiscard]] bool is_full() const { return queued_ - finished_ == event_count; }
  [[nodiscard]] const std::vector<Interval>& times() const { return times_; }

  // Follows each operation.
  void mark() {
    device_.record(queue_, event_of(queued_));
    if (keeps_times_) times_.push_back({now()});
    ++queued_;
  }

  // Holds what is queued from now on until the first `count` operations of `other` have finished.
  void follow(const Lane& other, std::size_t count) {
    std::size_t& followed = followed_[other.queue_];
    if (count <= other.finished_ || count <= followed) return;
    device_.wait(queue_, other.event_of(count - 1));
    followed = count;
  }

  // True if anything has finished since the last poll.
  bool poll() {
    const std::size_t before = finished_;
    for (; finished_ < queued_ && device_.has_happened(event_of(finished_)); ++finished_) {
      if (keeps_times_) times_[finished_].finished = now();
    }
    return finished_ > before;
  }

 private:
  static constexpr std::size_t event_count = LIFTBLAS_DEVICE_EVENTS / 3;

  [[nodiscard]] int event_of(std::size_t operation) const {
    return static_cast<int>(queue_ * event_count + operation % event_count);
  }

  Device& device_;
  liftblas_queue queue_;
  bool keeps_times_;
  std::size_t queued_ = 0;
  std::size_t finished_ = 0;
  std::array<std::size_t, 3> followed_{};
  std::vector<Interval> times_;
};

}  // namespace liftblas
