// The GPU's state, and the jobs that callers have for it.
#include "gpu/gpu.hpp"

#include <unistd.h>

#include <utility>

#include "system/core_contention.hpp"
#include "system/log.hpp"

namespace liftblas {

namespace {

// Where there are many cores, the caller and the server's thread each get one.
int most_copy_threads(const Host& host) {
  return host.threads < 8 ? host.copy_threads : std::min(host.copy_threads, host.threads - 2);
}

}  // namespace

Gpu::Gpu(const Settings& settings, GpuOptions options)
    : settings_(settings), options_(std::move(options)), state_text_("the GPU has not been started") {}

Gpu::~Gpu() {
  become_unavailable(GpuFault::other, "", false);
  if (worker_) pthread_join(*worker_, nullptr);
  is_watch_over_ = 1;
  wake(is_watch_over_);
  if (watcher_) pthread_join(*watcher_, nullptr);
}

// The process id also tells of a fork that ran no handlers.
bool Gpu::is_forked() const { return is_forked_ || (starter_ != 0 && starter_ != getpid()); }

liftblas_state Gpu::state() const { return obstacle() || is_forked() ? LIFTBLAS_UNAVAILABLE : state_.load(); }

const char* Gpu::state_text() const {
  if (state_ == LIFTBLAS_UNAVAILABLE) return state_text_;
  return is_forked() ? explanation_of(Reason::forked) : state_text_.load();
}

std::optional<Reason> Gpu::obstacle() const {
  if (state_ == LIFTBLAS_UNAVAILABLE) return Reason::no_gpu;
  return is_forked_ ? std::optional(Reason::forked) : std::nullopt;
}

std::span<const Card> Gpu::cards() const {
  return has_opened_cards_ ? std::span<const Card>(cards_.rates) : std::span(&options_.first_look.card, 1);
}

std::optional<Reason> Gpu::start(double timeout, SignalBlock& signal_block) {
  if (state_ == LIFTBLAS_READY) return {};
  const auto job = std::make_shared<Job>();
  job->work = [this](Job& own) { return open(own); };
  job->estimate = start_up_seconds;
  return attend(job, timeout, signal_block);
}

std::optional<Reason> Gpu::run(const std::shared_ptr<Plan>& plan, SelfTest test, const Host& host, double estimate,
                               double timeout, const KeepingRequest& request, KeepingReport& report,
                               SignalBlock& signal_block) {
  const auto job = std::make_shared<Job>();
  job->keeping = report;
  job->work = [this, plan, test, host, request](Job& own) -> std::optional<Reason> {
    if (const std::optional<Reason> failure = open(own)) return failure;
    server_->announce_work();
    const int recent_callers = queue_.recent_callers();
    RunOptions options =
        run_options(std::min(shared_among(recent_callers, host).copy_threads, most_copy_threads(host)));
    options.has_waiters = recent_callers > 1;
    options.on_callers_thread = [&own](FunctionRef<void()> step) { own.run_on_caller(step); };
    options.call_back = [&own](std::function<void()> function) { own.call_back(std::move(function)); };
    if (!passes(test, own, options)) return Reason::no_gpu;
    if (!plan) return {};
    keeper_.begin(request, own.keeping);
    options.keeper = &keeper_;
    Run run(*engine_, own.access, options);
    plan->run(run);
    own.keeping.uploaded_bytes = run.uploaded_bytes();
    failures_in_a_row_ = 0;
    if (options.keeps_times) log_line({"trace of ", plan->name(), "\n", run.timeline()});
    return {};
  };
  job->estimate = estimate;
  if (host.blas_hogs_cores) core_contention.expect();
  job->has_spare_core =
      most_copy_threads(host) + 2 <= host.threads && host.copy_threads > 1 && !core_contention.is_present(now());
  const std::optional<Reason> failure = attend(job, timeout, signal_block);
  if (job->state == Job::over) report = job->keeping;
  return failure;
}

void Gpu::start_now(std::span<const SelfTest> tests) {
  SignalBlock signal_block;
  try {
    if (start(forever, signal_block)) return;
    KeepingReport unused;
    for (const SelfTest test : tests) run(nullptr, test, {}, 0, forever, {}, unused, signal_block);
  } catch (const std::bad_alloc&) {
    return;
  }
}

void Gpu::release_memory(double timeout) {
  if (state_ != LIFTBLAS_READY) return;
  SignalBlock signal_block;
  try {
    const auto job = std::make_shared<Job>();
    job->work = [this](Job& /*job*/) {
      leave_server();
      return std::nullopt;
    };
    attend(job, timeout, signal_block);
  } catch (const std::bad_alloc&) {
    return;
  }
}

void Gpu::become_unavailable(GpuFault fault, std::string_view reason, bool warns) {
  if (is_given_up_.exchange(true)) return;
  if (warns) warn({reason, "; using the CPU from now on"});
  reason.copy(unavailable_text_.data(), unavailable_text_.size() - 1);
  fault_ = fault;
  state_text_ = unavailable_text_.data();
  state_ = LIFTBLAS_UNAVAILABLE;
  queue_.interrupt();
}

void Gpu::drop(GpuFault fault, std::string_view reason) {
  const SignalBlock signal_block;
  become_unavailable(fault, reason, true);
}

}  // namespace liftblas
