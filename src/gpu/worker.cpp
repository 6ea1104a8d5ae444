// The worker's side: starting the GPU, testing it, running jobs, and giving memory back.
#include <cstdlib>
#include <utility>

#include "cuda/deny_list.hpp"
#include "cuda/module_search.hpp"
#include "gpu/gpu.hpp"
#include "gpu/process_end.hpp"
#include "system/errand.hpp"
#include "system/log.hpp"
#include "system/thread.hpp"

namespace liftblas {
namespace {

constexpr int most_failures_in_a_row = 3;

template <auto body>
void* thread_of(void* gpu) {
  (static_cast<Gpu*>(gpu)->*body)();
  return nullptr;
}

}  // namespace

bool Gpu::start_threads() {
  const std::lock_guard lock(threads_mutex_);
  if (!watcher_) watcher_ = start_thread("liftblas-idle", thread_of<&Gpu::watch>, this);
  if (watcher_ && !worker_) {
    worker_ = start_thread("liftblas-gpu", thread_of<&Gpu::serve>, this);
    const ForkGate::Inside inside(gate_.forks);
    if (worker_) options_.register_stop();
  }
  return worker_.has_value();
}

// A thread of its own, since the worker may hang.
void Gpu::watch() {
  for (wait_while(is_watch_over_, 0, 1); is_watch_over_ == 0; wait_while(is_watch_over_, 0, 1)) {
    turn_.tick();
    if (is_program_gone()) std::exit(0);
  }
}

void Gpu::serve() {
  double idle_at = 0;
  for (bool spins = false; state_ != LIFTBLAS_UNAVAILABLE || !turn_.close();) {
    const double seconds = reserved_bytes_ > 0 ? std::max(idle_at - now(), 0.01) : 3600;
    const std::shared_ptr<Job> job = turn_.wait_for_job(seconds, std::exchange(spins, false));
    if (!job && reserved_bytes_ > 0 && now() >= idle_at) release_idle_memory();
    if (!job) continue;
    job->failure = work_on(*job);
    reserved_bytes_ = engine_ ? engine_->reserved_bytes() : 0;
    const bool has_leftovers = engine_ && engine_->has_leftovers();
    if (!has_leftovers) gate_.beat();
    turn_.release(has_leftovers);
    job->is_over = 1;
    wake(job->is_over);
    idle_at = now() + options_.idle_seconds;
    spins = job->has_spare_core;
  }
  // Where there is no driver, no thread is left.
  if (!engine_ && fault_ == GpuFault::no_driver) is_watch_over_ = 1;
  wake(is_watch_over_);
  // Closing a device that hangs would only hold this thread inside the driver.
  if (!is_hung_) engine_.reset();
}

// Callers need not wait for their turn meanwhile, since this is no job.
void Gpu::release_idle_memory() {
  try {
    engine_->clear_leftovers([&] { return turn_.is_taken() || state_ == LIFTBLAS_UNAVAILABLE; });
  } catch (const DeviceError& error) {
    note_failure(error);
  }
  if (engine_->has_leftovers() || turn_.is_taken()) return;
  engine_->release_memory();
  reserved_bytes_ = 0;
}

std::optional<Reason> Gpu::work_on(Job& job) {
  if (const std::optional<Reason> reason = obstacle()) return reason;
  try {
    if (engine_) engine_->clear_leftovers([&] { return job.access.is_closed(); });
    return job.access.is_closed() ? Reason::busy : job.work(job);
  } catch (const Declined& declined) {
    return declined.reason;
  } catch (const Cancelled&) {
    return Reason::busy;
  } catch (const DeviceError& error) {
    return note_failure(error);
  } catch (const std::exception&) {
    return Reason::no_memory;
  }
}

Reason Gpu::note_failure(const DeviceError& error) {
  if (error.status() == LIFTBLAS_DEVICE_OUT_OF_MEMORY) return Reason::no_memory;
  if (error.status() == LIFTBLAS_DEVICE_LOST || ++failures_in_a_row_ == most_failures_in_a_row)
    drop(error.fault(), error.what());
  return Reason::device_error;
}

std::optional<Reason> Gpu::open(Job& job) {
  if (state_ == LIFTBLAS_READY) return {};
  if (now() < next_start_) return Reason::no_memory;
  waits_for_loader_ = true;
  wait_for_loader();
  gate_.beat();
  waits_for_loader_ = false;
  try {
    open_devices(job);
    return obstacle();
  } catch (const DeviceError& error) {
    if (error.status() == LIFTBLAS_DEVICE_OUT_OF_MEMORY) {
      fault_ = GpuFault::card_full;
      state_text_ = "the card is full or taken by another program; it will be tried again";
      next_start_ = now() + start_delay_;
      start_delay_ = std::min(2 * start_delay_, 60.0);
    } else if (error.status() == LIFTBLAS_DEVICE_LOST || ++failures_in_a_row_ == most_failures_in_a_row) {
      // Having no GPU is nothing to warn of, unless the user has named a module or we turn a card down.
      const bool is_turned_down = error.fault() == GpuFault::driver_denied || error.fault() == GpuFault::library_unfit;
      become_unavailable(error.fault(), error.what(), !settings_.device_module.empty() || is_turned_down);
    }
    return obstacle().value_or(Reason::no_memory);
  }
}

void Gpu::open_devices(Job& job) {
  const liftblas_device_table* const module = gate_.pass([&] {
    const liftblas_device_table& loaded =
        load_device_module(settings_.device_module, options_.module_folder, options_.first_look.lack == nullptr);
    options_.register_stop();
    gate_.beat();
    return &loaded;
  });
  for (int passed_over = 0; !engine_; ++passed_over) {
    cards_ = gate_.pass([&] {
      return choose_cards(*module, settings_, options_.profile ? &*options_.profile : nullptr, options_.place,
                          passed_over);
    });
    refuse_if_denied(cards_.facts[0], settings_.denied_drivers);
    has_found_card_ = true;
    try {
      engine_ = std::make_unique<Engine>(*module, gate_, pool_, cards_.ordinals, options_.slot_bytes);
    } catch (const DeviceError& error) {
      if (error.status() != LIFTBLAS_DEVICE_OUT_OF_MEMORY || !cards_.has_alternative) throw;
    }
  }
  if (cards_.math == LIFTBLAS_MATH_EMULATED && !emulates_rightly(job)) cards_.give_up_emulation();
  ready_text_ = cards_.description();
  // A caller may have found the start to hang.
  if (is_given_up_) return;
  for (const std::string& warning : cards_.warnings) warn({warning});
  state_text_ = ready_text_.c_str();
  has_opened_cards_ = true;
  liftblas_state expected = LIFTBLAS_NOT_STARTED;
  state_.compare_exchange_strong(expected, LIFTBLAS_READY);
}

bool Gpu::emulates_rightly(Job& job) {
  bool is_right = false;
  try {
    is_right = options_.emulation_test.passes(0, *engine_, job.access, run_options(1));
  } catch (const DeviceError& error) {
    if (error.status() != LIFTBLAS_DEVICE_FAILED) throw;
    engine_->clear_leftovers([&] { return job.access.is_closed(); });
  }
  if (!engine_->has_leftovers()) engine_->release_memory();
  return is_right;
}

bool Gpu::passes(SelfTest test, Job& job, const RunOptions& options) {
  if (std::ranges::find(passed_tests_, test) != passed_tests_.end()) return true;
  if (!test.passes(test.variant, *engine_, job.access, options)) {
    drop(GpuFault::wrong_result, "the self-test got a wrong result from " + ready_text_);
    return false;
  }
  // Its memory may be more than the cap allows.
  engine_->release_memory();
  passed_tests_.push_back(test);
  return true;
}

RunOptions Gpu::run_options(int threads) const {
  return {.threads = threads, .math = cards_.math, .keeps_times = settings_.trace};
}

}  // namespace liftblas
