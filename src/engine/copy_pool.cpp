#include "engine/copy_pool.hpp"

#include <emmintrin.h>

#include <algorithm>

#include "system/core_contention.hpp"
#include "system/thread.hpp"

namespace liftblas {
namespace {

// Longer than the gaps within a call, since waking a thread takes as long as copying a piece.
constexpr double spin_seconds = 300e-6;

}  // namespace

void CopyPool::Queue::push(Task& task, std::size_t pieces) {
  task.pieces_left_.store(pieces, std::memory_order_relaxed);
  const std::size_t tail = tail_.load(std::memory_order_relaxed);
  for (std::size_t piece = 0; piece < pieces; ++piece) {
    Entry& entry = entries_[(tail + piece) % capacity];
    entry.task.store(&task, std::memory_order_relaxed);
    entry.piece.store(piece, std::memory_order_relaxed);
  }
  tail_.store(tail + pieces);
}

bool CopyPool::Queue::pop(bool run) {
  for (std::size_t head = head_.load(); head != tail_.load();) {
    // Read before claiming: a claimed entry may be reused at once.
    const Entry& entry = entries_[head % capacity];
    Task* const task = entry.task.load(std::memory_order_relaxed);
    const std::size_t piece = entry.piece.load(std::memory_order_relaxed);
    if (!head_.compare_exchange_weak(head, head + 1)) continue;
    if (run) task->run(piece);
    if (task->access_ != nullptr) task->access_->leave();
    task->pieces_left_.fetch_sub(1, std::memory_order_release);
    return true;
  }
  return false;
}

CopyPool::~CopyPool() {
  stopping_ = true;
  helpers_ = UINT32_MAX;
  ++work_epoch_;
  wake(helpers_);
  wake(work_epoch_);
  for (const pthread_t thread : threads_) pthread_join(thread, nullptr);
}

void CopyPool::set_helpers(int count) {
  const auto wanted = static_cast<std::size_t>(std::max(count, 0));
  threads_.reserve(wanted);
  const auto body = [](void* pool) -> void* {
    static_cast<CopyPool*>(pool)->serve();
    return nullptr;
  };
  while (threads_.size() < wanted && now() >= next_attempt_) {
    if (const std::optional<pthread_t> thread = start_thread("liftblas-copy", body, this)) {
      threads_.push_back(*thread);
    } else {
      next_attempt_ = now() + 1;
    }
  }
  const auto available = static_cast<std::uint32_t>(std::min(wanted, threads_.size()));
  if (helpers_.exchange(available) == available) return;
  // Every thread looks again at whether it is wanted, so that no later wake-up is spent on one that is not.
  ++work_epoch_;
  wake(helpers_);
  wake(work_epoch_);
}

void CopyPool::submit(Task& task, std::size_t pieces, Access* access) {
  task.access_ = access;
  while (!submitted_.has_room_for(pieces)) help();
  submitted_.push(task, pieces);
  wake_some();
}

void CopyPool::offer(Task& task, std::size_t pieces) {
  if (helpers() == 0 || !offered_.has_room_for(pieces)) return;
  offered_.push(task, pieces);
  wake_some();
}

bool CopyPool::help() { return submitted_.pop(true); }

void CopyPool::finish(const Task& task) {
  while (!task.is_done()) {
    if (!help()) yield_core();
  }
}

void CopyPool::withdraw(const Task& task) {
  while (!task.is_done()) {
    if (!offered_.pop(false)) yield_core();
  }
}

// Each woken thread wakes the next two, which spares the caller, who has the device to feed.
void CopyPool::wake_some() {
  if (sleepers_ == 0) return;
  ++work_epoch_;
  wake(work_epoch_, 2);
}

void CopyPool::serve() {
  const std::uint32_t number = next_number_++;
  while (!stopping_) {
    if (const std::uint32_t helpers = helpers_; number >= helpers) {
      wait_while(helpers_, helpers);
    } else if (!submitted_.pop(true) && !offered_.pop(true)) {
      wait_for_work();
    }
  }
}

void CopyPool::wait_for_work() {
  const std::uint32_t epoch = work_epoch_;
  for (const double deadline = now() + spin_seconds; now() < deadline;) {
    for (int spin = 0; spin < 64; ++spin) {
      if (has_work()) return;
      _mm_pause();
    }
    // While the CPU BLAS's own threads spin on every core, ours may have been woken on one core together.
    yield_core();
  }
  ++sleepers_;
  if (!has_work() && !stopping_) wait_while(work_epoch_, epoch);
  --sleepers_;
  if (has_work()) wake_some();
}

}  // namespace liftblas
