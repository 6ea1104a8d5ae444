// The one job that the worker has. Callers hand theirs over here, and tell from here whether it is getting anywhere.
#pragma once

#include <pthread.h>

#include <atomic>
#include <functional>
#include <memory>
#include <mutex>
#include <optional>

#include "engine/access.hpp"
#include "router/router.hpp"
#include "system/function_ref.hpp"
#include "system/futex.hpp"
#include "system/running_clock.hpp"

namespace liftblas {

// The caller and the worker share it, since either may be the first to leave.
struct Job {
  // Returns why the call is for the CPU, if it is.
  std::function<std::optional<Reason>(Job&)> work;
  double estimate = 0;  // seconds
  // Whether the caller and the worker can wait for each other by spinning.
  bool has_spare_core = false;

  Access access;
  pthread_t caller = pthread_self();
  double expected_end = 0;
  std::atomic<double> paused_at{0};
  enum State : std::uint32_t { running, awaits_caller, over };
  Futex state{running};
  std::optional<FunctionRef<void()>> host_step;  // what it awaits
  std::function<void()> callback;                // or else this
  std::optional<Reason> failure;                 // once it is over
  KeepingReport keeping;                         // likewise

  // For the worker. They throw Cancelled if the caller has left instead.
  void run_on_caller(FunctionRef<void()> step);
  void call_back(std::function<void()> function);

 private:
  void await_caller();
};

// Its lock is held for a few instructions, and never with signals open.
class JobQueue {
 public:
  // For callers.

  // If the worker has another job whose caller seems to have jumped away, this cancels that job.
  bool try_take(const std::shared_ptr<Job>& job);
  void pause(Job& job);
  // Fails if the job has been cancelled meanwhile.
  bool resume(Job& job);
  void wait_for_release(const Job& job, double seconds);
  // The most callers that have lately wanted the worker at once. One that asks while it is taken counts itself in.
  [[nodiscard]] int recent_callers() const;
  int count_caller_in();
  // An estimate of the wait, were the caller to join it now.
  [[nodiscard]] double busy_seconds() const;
  // The longest estimate among the jobs whose steps the device may be working on.
  [[nodiscard]] double estimate() const { return estimate_; }
  // The running time for which `beats` has been the same.
  double silence(std::uint64_t beats);

  // Once a second. Cancels a job whose caller has not come back from a signal handler for a long time.
  void tick();

  // For the worker.

  // Null after `seconds`, or after interrupt().
  std::shared_ptr<Job> wait_for_job(double seconds, bool spins);
  [[nodiscard]] bool is_taken() const { return is_taken_ != 0; }
  void release(bool has_leftovers);
  // No job is taken from now on. Fails if one has just been.
  bool close();
  void interrupt();

 private:
  void expect_end(const Job& job, double time);

  std::mutex mutex_;
  std::shared_ptr<Job> job_;
  bool is_closed_ = false;
  double pause_seen_by_tick_ = 0;
  int ticks_in_pause_ = 0;
  std::uint64_t latest_beats_ = 0;
  double silent_since_ = 0;

  Futex is_taken_{0};
  Futex news_for_worker_{0};
  std::uint32_t news_seen_ = 0;
  std::atomic<bool> is_worker_asleep_{false};
  std::atomic<int> waiters_{0};
  std::atomic<double> queued_seconds_{0};
  std::atomic<int> recent_callers_{1};
  std::atomic<double> callers_expire_at_{0};
  std::atomic<double> expected_end_{0};
  std::atomic<double> estimate_{0};

  RunningClock clock_;
};

}  // namespace liftblas
