#include "gpu/job_queue.hpp"

#include <algorithm>
#include <utility>

namespace liftblas {
namespace {

// A handler that returns does so sooner than this, as a rule. One that takes longer costs its call only the GPU.
constexpr double short_pause = 0.1;
constexpr int ticks_of_long_pause = 10;
constexpr double spin_seconds = 300e-6;
// The threads that split one product come back for the next.
constexpr double seconds_a_caller_counts = 0.25;

}  // namespace

// The access is never closed while the caller is inside the step.
void Job::run_on_caller(FunctionRef<void()> step) {
  host_step.emplace(step);
  await_caller();
}

void Job::call_back(std::function<void()> function) {
  host_step.reset();
  callback = std::move(function);
  await_caller();
}

void Job::await_caller() {
  state = awaits_caller;
  wake(state);
  while (state == awaits_caller) {
    if (access.is_closed()) throw Cancelled{};
    wait_while(state, awaits_caller, short_pause);
  }
}

void JobQueue::pause(Job& job) {
  job.paused_at = clock_.read();
  job.access.pause();
  // Nobody is to wait for the estimate of a call that its caller may leave.
  expect_end(job, 0);
}

bool JobQueue::resume(Job& job) {
  if (!job.access.resume()) return false;
  expect_end(job, job.expected_end);
  return true;
}

void JobQueue::expect_end(const Job& job, double time) {
  const std::lock_guard lock(mutex_);
  if (job_.get() == &job) expected_end_ = time;
}

bool JobQueue::try_take(const std::shared_ptr<Job>& job) {
  std::unique_lock lock(mutex_);
  if (job_ && job_->access.is_paused() &&
      (job_->caller == pthread_self() || clock_.read() - job_->paused_at > short_pause))
    job_->access.close_if_paused();
  if (job_ || is_closed_) return false;
  job_ = job;
  expected_end_ = job->expected_end = now() + job->estimate;
  estimate_ = std::max(estimate_.load(), job->estimate);
  is_taken_ = 1;
  lock.unlock();
  interrupt();
  return true;
}

void JobQueue::wait_for_release(const Job& job, double seconds) {
  count_caller_in();
  ++waiters_;
  queued_seconds_ += job.estimate;
  wait_while(is_taken_, 1, seconds);
  queued_seconds_ -= job.estimate;
  --waiters_;
}

int JobQueue::recent_callers() const {
  return recent_callers_ > 1 && now() < callers_expire_at_ ? recent_callers_.load() : 1;
}

int JobQueue::count_caller_in() {
  if (!is_taken()) return recent_callers();
  const int callers = std::max(recent_callers(), waiters_ + 2);
  // Only about that many callers keep the count alive.
  if (2 * (waiters_ + 2) > callers) callers_expire_at_ = now() + seconds_a_caller_counts;
  return recent_callers_ = callers;
}

double JobQueue::busy_seconds() const {
  constexpr double least = 50e-6;
  return is_taken() ? std::max(expected_end_ - now(), least) + queued_seconds_ : 0;
}

double JobQueue::silence(std::uint64_t beats) {
  const double time = clock_.read();
  const std::lock_guard lock(mutex_);
  if (std::exchange(latest_beats_, beats) != beats) silent_since_ = time;
  return time - silent_since_;
}

void JobQueue::tick() {
  const std::lock_guard lock(mutex_);
  const double pause = job_ && job_->access.is_paused() ? job_->paused_at.load() : 0;
  ticks_in_pause_ = pause > 0 && pause == std::exchange(pause_seen_by_tick_, pause) ? ticks_in_pause_ + 1 : 0;
  if (ticks_in_pause_ >= ticks_of_long_pause) job_->access.close_if_paused();
}

std::shared_ptr<Job> JobQueue::wait_for_job(double seconds, bool spins) {
  if (!spins || !spin_while(news_for_worker_, news_seen_, spin_seconds)) {
    is_worker_asleep_ = true;
    wait_while(news_for_worker_, news_seen_, seconds);
    is_worker_asleep_ = false;
  }
  news_seen_ = news_for_worker_;
  const std::lock_guard lock(mutex_);
  return job_;
}

void JobQueue::release(bool has_leftovers) {
  {
    const std::lock_guard lock(mutex_);
    job_.reset();
    if (!has_leftovers) estimate_ = 0;
    is_taken_ = 0;
  }
  if (waiters_ > 0) wake(is_taken_);
}

bool JobQueue::close() {
  const std::lock_guard lock(mutex_);
  return is_closed_ = !job_;
}

void JobQueue::interrupt() {
  ++news_for_worker_;
  if (is_worker_asleep_) wake(news_for_worker_);
}

}  // namespace liftblas
