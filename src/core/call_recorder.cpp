#include "core/call_recorder.hpp"

#include <sys/syscall.h>

#include <bit>
#include <cerrno>
#include <csignal>

#include "gpu/keeping/kept_costs.hpp"
#include "system/loaded_objects.hpp"
#include "system/signal_block.hpp"
#include "system/write_tracker.hpp"

namespace liftblas {
namespace {

// Such a call takes so long that entering it does not show.
constexpr double least_flops_of_a_shape = 4e6;
constexpr Index least_bytes_to_time = 256 << 10;
// The rest of the table is for groups of similar shapes. Watched routines need no estimates, and give way first.
constexpr std::uint32_t most_shapes = 2048;
constexpr std::uint32_t most_shapes_for_watched = 1024;
constexpr std::uintptr_t deepest_nesting = 256 << 10;

std::uintptr_t number_in(pthread_key_t key) { return std::bit_cast<std::uintptr_t>(pthread_getspecific(key)); }

template <class Value>
Value load(Value& shared) {
  return std::atomic_ref(shared).load(std::memory_order_relaxed);
}

template <class Value>
void store(Value& shared, Value value) {
  std::atomic_ref(shared).store(value, std::memory_order_relaxed);
}

void set_shape(Ledger::Entry& entry, Ledger::Scope scope, std::string_view shape) {
  entry.scope = scope;
  shape.copy(entry.shape.data(), entry.shape.size() - 1);
}

void estimate(Ledger::Entry& entry, const Operation& operation, const Host& host) {
  entry.flops = operation.flops();
  entry.cpu_estimate = operation.has_work() ? operation.cpu_seconds(host) : 0;
  entry.host = host;
  if (entry.is_held_back || operation.objection()) return;
  const std::optional<HostBlock> input = operation.largest_input();
  for (std::size_t index = 0; index < known_cards.size(); ++index) {
    const Card card = describe_card(known_cards[index]);
    const Decision decision = decide(operation, {host, {&card, 1}}, {.has_started = true});
    if (means_gpu(decision.reason)) entry.seconds_on_known_cards[index] = static_cast<float>(decision.gpu_seconds);
    if (!input || bytes_of(*input) < least_kept_bytes) continue;
    for (const Proof proof : {Proof::hash, Proof::tracking}) {
      const Decision kept = decide(KeptCosts(operation, proof), {host, {&card, 1}}, {.has_started = true});
      if (means_gpu(kept.reason))
        entry.seconds_if_kept[proof == Proof::tracking ? 1 : 0][index] = static_cast<float>(kept.gpu_seconds);
    }
  }
}

void allow_for_huge_pages(Ledger::Entry& entry, const Operation& operation) {
  const SignalBlock signal_block;
  const std::optional<HostBlock> input = operation.largest_input();
  if (!input || !are_mostly_huge(pages_of(*input))) return;
  const auto spared = static_cast<float>(KeptCosts(operation, Proof::tracking).seconds_spared_by_huge_pages());
  for (float& seconds : entry.seconds_if_kept[1]) seconds -= seconds > spared ? spared : 0;
}

// Two to each power of two.
std::uint64_t magnitude_of(double number) { return std::bit_cast<std::uint64_t>(number) >> 51; }

bool has_ended(pid_t thread) {
  const int saved_errno = errno;
  const bool is_gone = kill(thread, 0) != 0 && errno == ESRCH;
  errno = saved_errno;
  return is_gone;
}

}  // namespace

CallRecorder* CallRecorder::attach() {
  CallRecorder* first = if_attached();
  if (first != nullptr || secure_getenv(ledger_variable) == nullptr) return first;
  const SignalBlock signal_block;
  const int file = open_ledger();
  if (file < 0) return nullptr;
  void* const memory = mmap(nullptr, ledger_bytes, PROT_READ | PROT_WRITE, MAP_SHARED, file, 0);
  close(file);
  if (memory == MAP_FAILED) return nullptr;
  // Racing threads each make one and one publishes, because a lock here could be held across a fork.
  std::unique_ptr<CallRecorder> made(new (std::nothrow) CallRecorder(*static_cast<Ledger*>(memory)));
  if (made && pthread_key_create(&made->outermost_, nullptr) == 0 &&
      pthread_key_create(&made->nested_nanoseconds_, nullptr) == 0 && pthread_key_create(&made->track_, nullptr) == 0 &&
      attached_.compare_exchange_strong(first, made.get()))
    return made.release();
  munmap(memory, ledger_bytes);
  return first;
}

void CallRecorder::after_fork_in_child() {
  if (const CallRecorder* const recorder = if_attached()) pthread_setspecific(recorder->track_, nullptr);
}

// A process that has tried the GPU knows more than one that has not.
void CallRecorder::note_gpu(const Gpu& gpu) {
  const char* const text = gpu.card_text();
  if (noted_gpu_text_ == text || noted_gpu_text_.exchange(text) == text) return;
  store(ledger_.has_caller, true);
  if (ledger_.has_started_gpu && !gpu.has_started()) return;
  ledger_.has_started_gpu = gpu.has_started();
  ledger_.gpu_fault = gpu.fault();
  ledger_.gpu_text[std::string_view(text).copy(ledger_.gpu_text.data(), ledger_.gpu_text.size() - 1)] = '\0';
}

Ledger::Entry* CallRecorder::entry_for(const Operation& operation, const Host& host, bool is_held_back) {
  Line shape;
  operation.describe(shape);
  const auto find = [&](Ledger::Scope scope, Line variant, bool may_add) {
    const auto fill = [&](Ledger::Entry& entry) {
      add_atomically(ledger_.shape_count, 1);
      entry.is_held_back = is_held_back;
      set_shape(entry, scope, shape.text());
      estimate(entry, operation, host);
    };
    variant << ' ' << host.blas_threads << (is_held_back ? " held back" : "");
    return row_in(ledger_.by_shape, operation.name(), variant.text(), fill, may_add);
  };
  if (Ledger::Entry* const entry = find(Ledger::Scope::one_shape, shape, load(ledger_.shape_count) < most_shapes))
    return entry;
  // Calls with about the same work and time on the CPU also fare alike on a card.
  const double seconds = operation.has_work() ? operation.cpu_seconds(host) : 0;
  return find(Ledger::Scope::similar_shapes, Line() << magnitude_of(operation.flops()) << ' ' << magnitude_of(seconds),
              true);
}

void CallRecorder::begin(OpenCall& call, const Operation& operation, const Host& host, liftblas_gpu_mode mode,
                         bool is_held_back) {
  // A product with a vector takes long for its flops.
  const Index input_bytes = bytes_of(operation.largest_input().value_or(HostBlock{}));
  if (operation.flops() >= least_flops_of_a_shape || input_bytes >= least_kept_bytes || mode == LIFTBLAS_GPU_ALWAYS) {
    call.entry = entry_for(operation, host, is_held_back);
  } else if (!ledger_.head.counts_small_calls && input_bytes < least_bytes_to_time) {
    return;
  }
  if (call.entry == nullptr) {
    call.entry = row_in(ledger_.by_routine, operation.name(), is_held_back ? "held back" : "",
                        [&](Ledger::Entry& entry) { entry.is_held_back = is_held_back; });
  }
  start_clock(call);
}

void CallRecorder::end(const OpenCall& call, const Operation& operation, const Decision& decision) {
  const Reason reason = decision.reason;
  // What the CPU's LAPACK does on the CPU is part of its own call.
  if (call.entry == nullptr || (call.is_nested && !means_gpu(reason))) return;
  const double seconds = stop_clock(call, operation.name(), means_gpu(reason), operation.flops());
  ledger_.by_reason[static_cast<std::size_t>(reason)].add_call(seconds, operation.flops());
  if (!means_gpu(reason)) store(call.entry->cpu_reason, reason);
  if (decision.counts_on == Proof::hash) add_atomically(call.entry->counted_on[0], 1);
  if (decision.counts_on == Proof::tracking && std::atomic_ref(call.entry->counted_on[1])++ == 0)
    allow_for_huge_pages(*call.entry, operation);
  const KeepingReport& keeping = decision.keeping;
  if (means_gpu(reason) && keeping.kept_bytes > 0) {
    add_atomically(ledger_.kept.calls, 1);
    add_atomically(ledger_.kept.tracked_calls, keeping.proof == Proof::tracking ? 1 : 0);
    add_atomically(ledger_.kept.bytes, keeping.kept_bytes);
  }
  if (keeping.why_untracked != nullptr && ledger_.why_untracked[0] == '\0')
    std::string_view(keeping.why_untracked).copy(ledger_.why_untracked.data(), ledger_.why_untracked.size() - 1);
}

void CallRecorder::note_failed_attempt(const OpenCall& call) {
  const QuietArithmetic arithmetic;
  add_atomically(call.entry->seconds_in_failed_attempts, now() - call.began);
}

void CallRecorder::note_cpu_side(Ledger::Entry& entry, const CpuBlas& blas, const void* function) {
  if (function == nullptr || load(entry.gpu.calls) > 0) return;
  const SignalBlock signal_block;
  entry.on_cpu = code_at(function);
  entry.blas = code_at(blas.entries[index_of(Family::gemm, Type::d)]);
  entry.is_ilp64 = blas.is_ilp64;
}

Ledger::Code CallRecorder::code_at(const void* function) {
  const std::optional<LoadedObject> object = object_holding(function);
  if (!object) return {};
  const std::string_view path = object->path();
  const auto fill = [&](Ledger::File& file) { path.copy(file.path.data(), file.path.size() - 1); };
  const Ledger::File* const file = row_in(ledger_.files, std::hash<std::string_view>()(path), fill);
  return {file == nullptr ? 0 : file->key, object->offset_of(function)};
}

void CallRecorder::time_watched(std::string_view routine, std::string_view shape, FunctionRef<void()> call) {
  OpenCall open;
  if (const QuietArithmetic arithmetic; !is_inside_a_call(open)) {
    const auto fill = [&](Ledger::Entry& entry) {
      entry.is_watched = true;
      store(ledger_.has_caller, true);
    };
    const auto fill_with_shape = [&](Ledger::Entry& entry) {
      add_atomically(ledger_.shape_count, 1);
      set_shape(entry, Ledger::Scope::one_shape, shape);
      fill(entry);
    };
    const bool may_add = load(ledger_.shape_count) < most_shapes_for_watched;
    if (!shape.empty()) open.entry = row_in(ledger_.by_shape, routine, shape, fill_with_shape, may_add);
    if (open.entry == nullptr) open.entry = row_in(ledger_.by_routine, routine, "", fill);
    start_clock(open);
  }
  call();
  const QuietArithmetic arithmetic;
  if (open.entry != nullptr) stop_clock(open, routine, false, 0);
}

// The mark of a call that a jump has left does not hold for the next call from the same depth.
bool CallRecorder::is_inside_a_call(const OpenCall& call) const {
  return number_in(outermost_) - std::bit_cast<std::uintptr_t>(&call) - 1 < deepest_nesting;
}

void CallRecorder::start_clock(OpenCall& call) const {
  if (call.entry == nullptr) return;
  call.began = now();
  call.is_nested = is_inside_a_call(call);
  call.nested_nanoseconds_before = number_in(nested_nanoseconds_);
  call.source_line = load(ledger_.head.source_line);
  if (load(call.entry->first_began) == 0) store(call.entry->first_began, call.began);
  if (call.is_nested) return;
  pthread_setspecific(outermost_, &call);
  add_atomically(call.entry->running, 1);
  store(call.entry->began, call.began);
  if (Ledger::Track& track = own_track(); load(track.first_began) == 0) store(track.first_began, call.began);
}

double CallRecorder::stop_clock(const OpenCall& call, std::string_view routine, bool took_gpu, double flops) const {
  Ledger::Entry& entry = *call.entry;
  const double ended = now();
  // Less those of the GPU calls that the CPU's LAPACK has made for it.
  const std::uintptr_t nested = number_in(nested_nanoseconds_);
  const double seconds =
      std::max(ended - call.began - 1e-9 * static_cast<double>(nested - call.nested_nanoseconds_before), 0.0);
  if (call.is_nested) {
    pthread_setspecific(nested_nanoseconds_, std::bit_cast<void*>(nested + static_cast<std::uintptr_t>(seconds * 1e9)));
  } else {
    pthread_setspecific(outermost_, nullptr);
    add_atomically(entry.running, -1);
  }
  Ledger::Track& track = own_track();
  add_atomically(track.seconds, seconds);
  store(track.last_ended, ended);

  const auto add_to = [&](RoutineTally& row) { (took_gpu ? row.gpu : row.cpu).add_call(seconds, flops); };
  add_to(entry);
  if (call.source_line != 0) {
    const auto fill = [&](Ledger::SourceLine& row) { row.mark = call.source_line; };
    if (auto* const row = row_in(ledger_.by_line, routine, (Line() << call.source_line).text(), fill)) add_to(*row);
  }
  return seconds;
}

// So there are as many tracks as threads that have lived side by side. Any beyond the table share its last.
Ledger::Track& CallRecorder::own_track() const {
  if (void* const known = pthread_getspecific(track_)) return *static_cast<Ledger::Track*>(known);
  const auto self = static_cast<pid_t>(syscall(SYS_gettid));
  const auto take = [&](Ledger::Track& track) {
    pid_t owner = load(track.thread);
    // Our own number is there after an exec.
    return (owner == 0 || owner == self || has_ended(owner)) &&
           std::atomic_ref(track.thread).compare_exchange_strong(owner, self);
  };
  Ledger::Track& track = *std::find_if(ledger_.tracks.begin(), ledger_.tracks.end() - 1, take);
  pthread_setspecific(track_, &track);
  return track;
}

}  // namespace liftblas
