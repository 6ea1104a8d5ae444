// A caller's side of a job. Every wait here lets signals in, and ends by the job's one deadline.
#include <unistd.h>

#include <algorithm>

#include "gpu/gpu.hpp"
#include "system/caught_signals.hpp"
#include "system/core_contention.hpp"

namespace liftblas {
namespace {

constexpr double poll_seconds = 0.02;
// Each pause empties the pipeline a little, so a fast timer must not cause many.
constexpr double seconds_between_pauses = 0.1;
// Beyond this, the time that a wake-up takes no longer shows.
constexpr double longest_spin = 5e-3;

}  // namespace

std::optional<Reason> Gpu::attend(const std::shared_ptr<Job>& job, double timeout, SignalBlock& signal_block) {
  if (const std::optional<Reason> refusal = wait_in_queue(job, timeout, signal_block)) return refusal;
  std::optional<Reason> reason = wait_for_worker(*job, signal_block);
  while (!reason && job->state == Job::awaits_caller) {
    if (job->host_step) {
      run_host_step(*job);
    } else if ((reason = step_aside(*job, [&] { signal_block.lift_for(job->callback); }))) {
      break;
    }
    heartbeat_.beat();
    job->state = Job::running;
    wake(job->state);
    reason = wait_for_worker(*job, signal_block);
  }
  if (!reason) return job->failure;
  job->access.close();
  wait_until_untouched(job->access);
  return reason;
}

std::optional<Reason> Gpu::wait_in_queue(const std::shared_ptr<Job>& job, double timeout, SignalBlock& signal_block) {
  if (starter_ == 0) starter_ = getpid();
  const double started = now(), first_callers = queue_.recent_callers();
  for (;;) {
    if (is_forked()) return Reason::forked;
    if (const std::optional<Reason> reason = obstacle()) return reason;
    if (!start_threads()) return Reason::no_memory;
    if (queue_.try_take(job)) return {};
    if (const std::optional<Reason> reason = reason_to_leave()) return reason;
    // Each further caller leaves this one less of the CPU.
    const double left = started + timeout * std::max(queue_.recent_callers() / first_callers, 1.0) - now();
    if (left <= 0) return Reason::busy;
    queue_.wait_for_release(*job, std::min(left, poll_seconds));
    if (signal_block.holds_back_signal()) signal_block.let_signals_in();
  }
}

// Not on the worker: the CPU's library may need the loader's lock, which the caller may hold.
void Gpu::run_host_step(Job& job) {
  const QuietArithmetic arithmetic;
  host_step_thread_ = pthread_self();
  (*job.host_step)();
  host_step_thread_ = 0;
}

// For code of the program's own, which may take long, fork, call us, or never return.
std::optional<Reason> Gpu::step_aside(Job& job, FunctionRef<void()> run_program) {
  queue_.pause(job);
  wait_until_untouched(job.access);
  run_program();
  if (is_forked()) return Reason::forked;
  return queue_.resume(job) ? std::nullopt : std::optional(Reason::busy);
}

std::optional<Reason> Gpu::wait_for_worker(Job& job, SignalBlock& signal_block) {
  const double started = now();
  if (job.has_spare_core && job.estimate < longest_spin) {
    spin_while(job.state, Job::running, 2 * longest_spin);
  } else {
    wait_while(job.state, Job::running, 2 * longest_spin);
  }
  if (job.state != Job::running) return {};
  CaughtSignals caught(signal_block);
  for (double next_pause = started + seconds_between_pauses;;) {
    // The worker cannot end this wait, so it is a small part of the time so far.
    for (const double end = now() + poll_seconds; job.state == Job::running && now() < end;)
      caught.wait(std::min((now() - started) / 128, poll_seconds));
    if (job.state != Job::running) return {};
    if (const std::optional<Reason> reason = reason_to_leave()) return reason;
    if (now() < next_pause || !caught.has_any()) continue;
    const auto run_handlers = [&] {
      caught.make_pending();
      signal_block.let_signals_in();
    };
    if (const std::optional<Reason> reason = step_aside(job, run_handlers)) return reason;
    next_pause = now() + seconds_between_pauses;
  }
}

std::optional<Reason> Gpu::reason_to_leave() {
  if (is_hung_) return Reason::device_error;
  if (queue_.silence(heartbeat_.beats()) <= options_.hang_seconds + options_.hang_estimates * queue_.estimate())
    return {};
  is_hung_ = true;
  drop(GpuFault::other, "the device has stopped answering");
  heartbeat_.kill_server();
  return Reason::device_error;
}

// The worker may be stuck, and there may be no copy thread.
void Gpu::wait_until_untouched(const Access& access) {
  while (!access.is_empty() && !is_forked()) {
    if (!pool_.help()) yield_core();
  }
}

}  // namespace liftblas
