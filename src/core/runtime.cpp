#include "core/runtime.hpp"

#include <pthread.h>
#include <unistd.h>

#include <cerrno>
#include <cstdlib>

#include "blas/self_test.hpp"
#include "core/call_recorder.hpp"
#include "fallback/binding/callers.hpp"
#include "fallback/supplied/thread_controls.hpp"
#include "gpu/launch.hpp"
#include "gpu/offload.hpp"
#include "router/hardware.hpp"
#include "settings/loader.hpp"
#include "system/files.hpp"
#include "system/forks.hpp"
#include "system/log.hpp"

namespace liftblas {
namespace {

// As from the tool.
constexpr int status_without_gpu = 3;

std::string library_folder() { return folder_of(file_holding(reinterpret_cast<void*>(library_folder))); }

}  // namespace

Runtime::Runtime(Settings settings, const GpuOptions& options)
    : settings_(std::move(settings)), processor_(read_processor(options.place)), first_gpu_(settings_, options) {}

Runtime* Runtime::if_possible() {
  if (Runtime* runtime = if_made()) return runtime;
  Runtime* runtime = nullptr;
  try {
    const SignalBlock signal_block;
    const ForkGate::Inside inside(loader_gate());
    if (can_open_files()) runtime = &make();
  } catch (const std::bad_alloc&) {
    return nullptr;
  }
  if (runtime != nullptr && runtime->settings_.requires_gpu) runtime->insist_on_gpu();
  return runtime;
}

void Runtime::insist_on_gpu() {
  if (settings_.gpu != LIFTBLAS_GPU_OFF) gpu().start_now(std::array{product_self_test(Type::d)});
  // A start that could not have the loader is tried again by a later call.
  if (settings_.gpu != LIFTBLAS_GPU_OFF && gpu().state() != LIFTBLAS_UNAVAILABLE &&
      gpu().fault() != GpuFault::card_full)
    return;
  const char* const cause = settings_.gpu == LIFTBLAS_GPU_OFF ? explanation_of(Reason::off) : gpu().state_text();
  die((Line() << "LIFTBLAS_REQUIRE_GPU is on, but " << cause).text(), status_without_gpu);
}

void Runtime::attach_ledger() {
  if (CallRecorder* const recorder = CallRecorder::attach()) recorder->note_gpu(gpu());
  apply_mode();
}

Runtime& Runtime::make() {
  // Racing threads each make one and one publishes, because a lock here could be held across a fork.
  const SettingsLoader loader = load_settings();
  const StoredProfile stored = load_profile(user_config_file(profile_file));
  GpuOptions options{.profile = stored.profile,
                     .module_folder = library_folder(),
                     .place = local_rank(),
                     .emulation_test = emulation_self_test(),
                     .start_seconds = socket_started_ahead() ? start_ahead_seconds : start_up_seconds};
  if (loader.settings.device_module.empty())
    options.first_look = take_first_look(options.module_folder, loader.settings.math);
  std::unique_ptr<Runtime> made(new Runtime(loader.settings, options));
  Runtime* first = nullptr;
  if (!published_.compare_exchange_strong(first, made.get())) return *first;
  Runtime& runtime = *made.release();
  runtime.attach_ledger();
  if (const std::string& path = runtime.settings().log_file; !path.empty()) log_to_file(path.c_str());
  for (const std::string& warning : loader.warnings) warn({warning});
  if (!stored.objection.empty() && runtime.settings().log != LogLevel::off) warn({stored.objection});
  return runtime;
}

void Runtime::start_server_ahead() try {
  const SignalBlock signal_block;
  // These settings are not kept, since the program may change them until its first call.
  liftblas::start_server_ahead(load_settings().settings, library_folder(), false);
} catch (const std::bad_alloc&) {
  return;
}

Gpu& Runtime::gpu() const {
  Gpu* current = gpu_;
  if (!current->is_inherited()) return *current;
  try {
    const SignalBlock signal_block;
    GpuOptions options = current->options();
    if (current->has_started()) options.start_seconds = std::min(options.start_seconds, joining_seconds);
    // The parent's is left as it is: its locks may be held, and its threads and its ring are not here.
    auto own = std::make_unique<Gpu>(settings_, options);
    return gpu_.compare_exchange_strong(current, own.get()) ? *own.release() : *current;
  } catch (const std::bad_alloc&) {
    return *current;
  }
}

void Runtime::after_fork_in_child() {
  Runtime* const runtime = if_made();
  if (runtime == nullptr) return;
  runtime->gpu_.load()->after_fork_in_child();
  runtime->totals_.after_fork_in_child();
  runtime->savings_passed_up_ = 0;
}

void Runtime::set_mode(liftblas_gpu_mode mode) {
  chosen_mode_ = mode;
  if (const Runtime* runtime = if_possible()) runtime->apply_mode();
}

liftblas_gpu_mode Runtime::mode() const {
  const int chosen = chosen_mode_;
  return chosen < 0 ? settings_.gpu : static_cast<liftblas_gpu_mode>(chosen);
}

void Runtime::apply_mode() const {
  const CallRecorder* const recorder = CallRecorder::if_attached();
  skips_tiny_calls = mode() != LIFTBLAS_GPU_ALWAYS && settings_.log == LogLevel::off &&
                     (recorder == nullptr || !recorder->ledger().head.counts_small_calls);
}

void Runtime::serve(const Operation& operation, const CpuBlas& cpu, const void* cpu_function, const void* caller,
                    FunctionRef<void(const Decision&)> on_cpu, std::optional<FunctionRef<decltype(offload)>> own_way) {
  // It is part of the call that is on the GPU.
  if (gpu().is_in_host_step()) return on_cpu({Reason::busy});
  Host host;
  double started = 0;
  CallRecorder* const recorder = CallRecorder::if_attached();
  CallRecorder::OpenCall call;
  {
    const QuietArithmetic arithmetic;
    if (settings_.log != LogLevel::off) started = now();
    host = describe_host(processor_, cpu, thread_limit(cpu));
    if (const std::optional<Profile>& profile = gpu().options().profile) profile->adjust(host, cpu);
    const bool is_held_back = mode() == LIFTBLAS_GPU_OFF && settings_.gpu != LIFTBLAS_GPU_OFF;
    if (recorder != nullptr) recorder->begin(call, operation, host, mode(), is_held_back);
  }
  Decision decision;
  const Situation situation{.mode = mode(),
                            .start_seconds = gpu().options().start_seconds,
                            .savings_passed_up = savings_passed_up_,
                            .needs_equal_bits = is_in_mpi_job_ || is_in_lapack(caller)};
  const bool is_done = own_way ? (*own_way)(gpu(), operation, host, situation, decision)
                               : offload(gpu(), operation, host, situation, decision);
  // The first look can be wrong, so a start is tried all the same once it would pay. This comes before the CPU's work,
  // for the threads that call meanwhile.
  if (decision.reason == Reason::start_up || decision.reason == Reason::no_gpu) {
    const QuietArithmetic arithmetic;
    savings_passed_up_ += decision.cpu_seconds - decision.gpu_seconds;
  }
  if (!is_done && decision.was_attempted && call.entry != nullptr) CallRecorder::note_failed_attempt(call);
  if (!is_done) on_cpu(decision);
  const QuietArithmetic arithmetic;
  if (decision.reason == Reason::no_gpu && settings_.requires_gpu) insist_on_gpu();
  if (call.entry != nullptr) {
    recorder->note_gpu(gpu());
    if (means_gpu(decision.reason)) recorder->note_cpu_side(*call.entry, cpu, cpu_function);
    recorder->end(call, operation, decision);
  }
  const double seconds = started == 0 ? 0 : std::max(now() - started, 1e-9);
  totals_.add(operation, decision.reason, seconds);
  if (settings_.log == LogLevel::calls) log_call(operation, decision, seconds);
}

void Runtime::log_call(const Operation& operation, const Decision& decision, double seconds) const {
  const bool has_no_gpu = decision.reason == Reason::no_gpu;
  Line line;
  operation.describe(line << operation.name());
  line << (means_gpu(decision.reason) ? " route=gpu" : " route=cpu") << " reason=" << name_of(decision.reason);
  (line << " ms=").add_milliseconds(seconds);
  if (decision.cpu_seconds > 0) (line << " cpu_estimate_ms=").add_milliseconds(decision.cpu_seconds);
  if (decision.gpu_seconds > 0 && !has_no_gpu) (line << " gpu_estimate_ms=").add_milliseconds(decision.gpu_seconds);
  const KeepingReport& keeping = decision.keeping;
  if (means_gpu(decision.reason)) line << " uploaded=" << keeping.uploaded_bytes;
  if (means_gpu(decision.reason) && keeping.kept_bytes > 0)
    line << " kept=" << keeping.kept_bytes << " by=" << (keeping.proof == Proof::tracking ? "tracking" : "hash");
  if (decision.redone) line << " redone=" << name_of(*decision.redone);
  if (has_no_gpu) return log_line({line.text(), " detail=\"", gpu().card_text(), "\""});
  if (keeping.why_untracked != nullptr) return log_line({line.text(), " untracked=\"", keeping.why_untracked, "\""});
  log_line({line.text()});
}

liftblas_counters Runtime::counters() const {
  liftblas_counters counters = totals_.counters();
  counters.device_bytes = static_cast<std::uint64_t>(gpu().reserved_bytes());
  return counters;
}

void Runtime::log_summary() const try {
  if (settings_.log != LogLevel::summary) return;
  const std::string table = totals_.summary();
  log_line({"summary for ", program_invocation_short_name, " (process ", std::to_string(getpid()), ")",
            table.empty() ? "\n  no call was made of a routine that can go to the GPU" : table.c_str(),
            "\n  GPU: ", gpu().card_text()});
} catch (const std::bad_alloc&) {
  return;
}

}  // namespace liftblas
