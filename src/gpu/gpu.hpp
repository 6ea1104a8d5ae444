// The GPU's life in a process: not started, ready, or given up.
//
// Only the worker, a thread of ours, talks to the server. A caller hands the worker a job and waits, and can meanwhile
// take a signal or give up.
#pragma once

#include <sys/types.h>

#include <array>
#include <atomic>
#include <memory>
#include <optional>
#include <span>

#include "cuda/first_look.hpp"
#include "gpu/cards.hpp"
#include "gpu/job_queue.hpp"
#include "gpu/keeping/history.hpp"
#include "gpu/keeping/keeper.hpp"
#include "gpu/operation.hpp"
#include "system/signal_block.hpp"

namespace liftblas {

// As a timeout in the job queue. One whose job hangs is still not waited for.
inline constexpr double forever = 1e18;

struct GpuOptions {
  std::optional<Profile> profile;
  std::string module_folder;
  LocalRank place;
  FirstLook first_look;
  // Cards that fail it at the start are used without emulation.
  SelfTest emulation_test{};
  // What the GPU must have saved before it is started.
  double start_seconds = start_up_seconds;
  // Without a call for so long, the memory is given back; and then the server is left.
  double idle_seconds = 5;
  double leaving_seconds = seconds_until_idle_server_ends;
  // A job hangs if nothing of it finishes for this long and so many times its estimate, in running time.
  double hang_seconds = 30;
  double hang_estimates = 10;
  Index ring_bytes = usual_ring_bytes;
};

class Gpu {
 public:
  // `settings` must outlive it.
  Gpu(const Settings& settings, GpuOptions options);
  ~Gpu();
  Gpu(const Gpu&) = delete;
  Gpu& operator=(const Gpu&) = delete;

  // For any thread at any time.

  [[nodiscard]] const Settings& settings() const { return settings_; }
  [[nodiscard]] const GpuOptions& options() const { return options_; }
  [[nodiscard]] liftblas_state state() const;
  [[nodiscard]] bool has_started() const { return state_ != LIFTBLAS_NOT_STARTED; }
  [[nodiscard]] const char* state_text() const;
  // Before the start: whether it would most likely fail.
  [[nodiscard]] bool seems_absent() const { return !has_started() && options_.first_look.lack != nullptr; }
  // Like state_text(), but silent on forks, and with what the first look has found.
  [[nodiscard]] const char* card_text() const { return seems_absent() ? options_.first_look.lack : state_text_.load(); }
  [[nodiscard]] GpuFault fault() const { return seems_absent() ? options_.first_look.fault : fault_.load(); }
  // Why no call can go to the GPU, if so.
  [[nodiscard]] std::optional<Reason> obstacle() const;
  // Whether the start has shown that this machine has no card for us, rather than one that has failed.
  [[nodiscard]] bool is_absent() const { return state_ == LIFTBLAS_UNAVAILABLE && !has_found_card_; }
  // Until the start, a presumed one.
  [[nodiscard]] std::span<const Card> cards() const;
  [[nodiscard]] Index reserved_bytes() const { return obstacle() ? 0 : reserved_bytes_.load(); }
  [[nodiscard]] double busy_seconds() const { return queue_.busy_seconds(); }
  [[nodiscard]] bool is_in_host_step() const { return host_step_thread_ == pthread_self(); }
  [[nodiscard]] History& history() { return history_; }
  int count_caller_in() { return queue_.count_caller_in(); }
  // In a forked child, whose parent's threads it still counts on. The child needs one of its own.
  [[nodiscard]] bool is_inherited() const { return is_forked_ && state_ != LIFTBLAS_UNAVAILABLE; }

  void start_now(std::span<const SelfTest> tests);
  // It also leaves the server, until the next call.
  void release_memory(double timeout);
  // Gives the GPU up for good, with a warning.
  void drop(GpuFault fault, std::string_view reason);
  void after_fork_in_child() { is_forked_ = starter_ != 0; }

  // These wait for up to `timeout` seconds in the job queue, and then for their end. They return why they did not
  // succeed. By then no thread of ours touches the caller's memory.
  std::optional<Reason> start(double timeout, SignalBlock& signal_block);
  std::optional<Reason> run(const std::shared_ptr<Plan>& plan, SelfTest test, const Host& host, double estimate,
                            double timeout, const KeepingRequest& request, KeepingReport& report,
                            SignalBlock& signal_block);

 private:
  // On a caller's thread; in waiting.cpp.
  [[nodiscard]] bool is_forked() const;
  std::optional<Reason> attend(const std::shared_ptr<Job>& job, double timeout, SignalBlock& signal_block);
  std::optional<Reason> wait_in_queue(const std::shared_ptr<Job>& job, double timeout, SignalBlock& signal_block);
  std::optional<Reason> wait_for_worker(Job& job, SignalBlock& signal_block);
  void run_host_step(Job& job);
  std::optional<Reason> step_aside(Job& job, FunctionRef<void()> run_program);
  std::optional<Reason> reason_to_leave();
  void wait_until_untouched(const Access& access);

  // On the worker; in worker.cpp.
  bool start_threads();
  void serve();
  void watch();
  void release_idle_memory();
  [[nodiscard]] bool is_in_programs_way() const;
  [[nodiscard]] bool should_yield_memory();
  void leave_server();
  std::optional<Reason> work_on(Job& job);
  Reason note_failure(const DeviceError& error);
  std::optional<Reason> open(Job& job);
  void connect();
  void open_devices(Job& job);
  bool emulates_rightly(Job& job);
  bool passes(SelfTest test, Job& job, const RunOptions& options);
  [[nodiscard]] RunOptions run_options(int threads) const;

  void become_unavailable(GpuFault fault, std::string_view reason, bool warns);

  const Settings& settings_;
  GpuOptions options_;
  JobQueue queue_;
  History history_;
  Heartbeat heartbeat_;
  CopyPool pool_;
  std::atomic<liftblas_state> state_{LIFTBLAS_NOT_STARTED};
  std::atomic<const char*> state_text_;
  std::atomic<GpuFault> fault_{GpuFault::other};
  std::atomic<pid_t> starter_{0};
  std::atomic<bool> has_found_card_{false};
  std::atomic<bool> has_opened_cards_{false};
  std::atomic<bool> is_forked_{false};
  std::atomic<bool> is_given_up_{false};
  std::atomic<bool> is_hung_{false};
  std::atomic<Index> reserved_bytes_{0};
  std::atomic<pthread_t> host_step_thread_{0};
  // Each is written before state_ or has_opened_cards_ makes it known, and not again.
  Cards cards_;
  std::string ready_text_;
  std::array<char, 512> unavailable_text_{};

  std::mutex threads_mutex_;
  std::optional<pthread_t> worker_;
  std::optional<pthread_t> watcher_;
  Futex is_watch_over_{0};

  // The worker's own.
  std::optional<ServerAddress> address_;
  std::optional<Connection> server_;
  std::unique_ptr<Engine> engine_;
  Keeper keeper_;
  double next_look_at_card_ = 0;
  std::vector<SelfTest> passed_tests_;
  int failures_in_a_row_ = 0;
  double next_start_ = 0;
  double start_delay_ = 1;
};

}  // namespace liftblas
