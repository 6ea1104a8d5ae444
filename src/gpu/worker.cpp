// The worker's side: starting the GPU, testing it, running jobs, and giving memory back.
#include <unistd.h>

#include <cstdlib>
#include <utility>

#include "cuda/deny_list.hpp"
#include "gpu/gpu.hpp"
#include "gpu/process_end.hpp"
#include "system/loaded_objects.hpp"
#include "system/log.hpp"
#include "system/thread.hpp"

namespace liftblas {
namespace {

constexpr int most_failures_in_a_row = 3;

// A context takes the program far longer than this after it has loaded the driver.
constexpr double seconds_between_looks_for_cuda = 0.02;

bool has_program_loaded_cuda() {
  return find_object([](const LoadedObject& object) { return object.soname() == "libcuda.so.1"; }).has_value();
}

bool has_exclusive(const Cards& cards) { return std::ranges::any_of(cards.facts, &liftblas_card::is_exclusive); }

template <auto body>
void* thread_of(void* gpu) {
  (static_cast<Gpu*>(gpu)->*body)();
  return nullptr;
}

}  // namespace

bool Gpu::start_threads() {
  const std::lock_guard lock(threads_mutex_);
  if (!watcher_) watcher_ = start_thread("liftblas-idle", thread_of<&Gpu::watch>, this);
  if (watcher_ && !worker_) worker_ = start_thread("liftblas-gpu", thread_of<&Gpu::serve>, this);
  return worker_.has_value();
}

// A thread of its own, since the worker may be waiting for the server.
void Gpu::watch() {
  for (wait_while(is_watch_over_, 0, 1); is_watch_over_ == 0; wait_while(is_watch_over_, 0, 1)) {
    queue_.tick();
    if (is_program_gone()) std::exit(0);
  }
}

void Gpu::serve() {
  ask_for_short_turns();
  double latest_job = 0;
  for (bool spins = false; state_ != LIFTBLAS_UNAVAILABLE || !queue_.close();) {
    const double due = latest_job + (reserved_bytes_ > 0 ? options_.idle_seconds : options_.leaving_seconds);
    const double seconds = !server_                ? 3600
                           : has_exclusive(cards_) ? seconds_between_looks_for_cuda
                                                   : std::max(due - now(), 0.01);
    const std::shared_ptr<Job> job = queue_.wait_for_job(seconds, std::exchange(spins, false));
    if (!job && server_) {
      if (reserved_bytes_ > 0 && now() >= due) release_idle_memory();
      if (now() >= latest_job + options_.leaving_seconds || is_in_programs_way()) leave_server();
    }
    if (!job) continue;
    job->failure = work_on(*job);
    if (!engine_) leave_server();
    const bool has_leftovers = engine_ && engine_->has_leftovers();
    if (engine_ && !has_leftovers && should_yield_memory()) engine_->release_memory();
    reserved_bytes_ = engine_ ? engine_->reserved_bytes() : 0;
    if (!has_leftovers) heartbeat_.beat();
    queue_.release(has_leftovers);
    job->state = Job::over;
    wake(job->state);
    latest_job = now();
    spins = job->has_spare_core;
  }
  // Where there is no driver, no thread is left.
  if (!engine_ && fault_ == GpuFault::no_driver) is_watch_over_ = 1;
  wake(is_watch_over_);
  leave_server();
}

// A card in an exclusive mode has room for one process.
bool Gpu::is_in_programs_way() const { return has_exclusive(cards_) && has_program_loaded_cuda(); }

// To another client, or what is kept to another program that has nearly filled the card.
bool Gpu::should_yield_memory() try {
  if (server_->should_yield_memory()) return true;
  if (engine_->device(0).store().is_empty() || now() < next_look_at_card_) return false;
  next_look_at_card_ = now() + 1;
  return engine_->device(0).free_bytes() < engine_->device(0).memory().reserved_bytes() / 4;
} catch (const DeviceError&) {
  // The next call meets it again.
  return false;
}

void Gpu::leave_server() {
  keeper_.stop_tracking();
  engine_.reset();
  if (server_) server_->tell({Verb::leave});
  server_.reset();
  reserved_bytes_ = 0;
}

// Callers need not wait in the queue meanwhile, since this is no job.
void Gpu::release_idle_memory() {
  try {
    engine_->clear_leftovers([&] { return queue_.is_taken() || state_ == LIFTBLAS_UNAVAILABLE; });
  } catch (const DeviceError& error) {
    note_failure(error);
  }
  if (engine_->has_leftovers() || queue_.is_taken()) return;
  engine_->release_memory();
  reserved_bytes_ = 0;
}

std::optional<Reason> Gpu::work_on(Job& job) {
  if (const std::optional<Reason> reason = obstacle()) return reason;
  try {
    if (server_ && (address_->user != geteuid() || is_in_programs_way())) leave_server();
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
  if (state_ == LIFTBLAS_READY && engine_) return {};
  if (now() < next_start_) return Reason::no_memory;
  if (has_opened_cards_ && is_in_programs_way()) return Reason::busy;
  try {
    engine_.reset();
    if (!server_) connect();
    if (has_opened_cards_) {
      engine_ = std::make_unique<Engine>(*server_, pool_, cards_.ordinals);
    } else {
      open_devices(job);
    }
    return obstacle();
  } catch (const DeviceError& error) {
    if (error.status() == LIFTBLAS_DEVICE_OUT_OF_MEMORY) {
      next_start_ = now() + start_delay_;
      start_delay_ = std::min(2 * start_delay_, 60.0);
      if (has_opened_cards_) return Reason::no_memory;
      fault_ = error.fault() == GpuFault::no_server ? GpuFault::no_server : GpuFault::card_full;
      state_text_ = fault_ == GpuFault::no_server
                        ? "the host has no room for liftblas-server; it will be tried again"
                        : "the card is full or taken by another program; it will be tried again";
    } else if (error.status() == LIFTBLAS_DEVICE_LOST || ++failures_in_a_row_ == most_failures_in_a_row) {
      // Having no GPU is nothing to warn of, unless the user has named a module or we turn a card down.
      const bool is_turned_down = error.fault() == GpuFault::driver_denied || error.fault() == GpuFault::library_unfit;
      become_unavailable(error.fault(), error.what(),
                         !settings_.device_module.empty() || is_turned_down || has_opened_cards_);
    }
    return obstacle().value_or(Reason::no_memory);
  }
}

// The variables that choose cards are read once, at the first call for the GPU.
void Gpu::connect() {
  if (!address_ || address_->user != geteuid()) {
    address_.emplace(options_.module_folder, settings_.device_module, options_.place);
    dismiss_unwanted_server(*address_);
  }
  server_.emplace(*address_, heartbeat_, options_.ring_bytes);
}

void Gpu::open_devices(Job& job) {
  const std::vector<liftblas_card> visible = server_->cards();
  for (int passed_over = 0; !engine_; ++passed_over) {
    cards_ =
        choose_cards(visible, settings_, options_.profile ? &*options_.profile : nullptr, options_.place, passed_over);
    refuse_if_denied(cards_.facts[0], settings_.denied_drivers);
    has_found_card_ = true;
    try {
      if (is_in_programs_way()) throw DeviceError(LIFTBLAS_DEVICE_OUT_OF_MEMORY, "the card is the program's");
      engine_ = std::make_unique<Engine>(*server_, pool_, cards_.ordinals);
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
  Store spared = std::exchange(engine_->device(0).store(), {});
  if (!test.passes(test.variant, *engine_, job.access, options)) {
    drop(GpuFault::wrong_result, "the self-test got a wrong result from " + ready_text_);
    return false;
  }
  // Its memory may be more than the cap allows.
  engine_->release_memory();
  engine_->device(0).store() = std::move(spared);
  passed_tests_.push_back(test);
  return true;
}

RunOptions Gpu::run_options(int threads) const {
  return {.threads = threads, .math = cards_.math, .keeps_times = settings_.trace};
}

}  // namespace liftblas
