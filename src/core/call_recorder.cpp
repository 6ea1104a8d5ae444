#include "core/call_recorder.hpp"

#include <bit>
#include <functional>

namespace liftblas {
namespace {

// Such a call takes so long that entering it does not show.
constexpr double least_flops_of_a_shape = 4e6;
constexpr std::size_t most_probes = 256;
constexpr std::uintptr_t deepest_nesting = 256 << 10;

template <class Number>
void add_to(Number& sum, std::type_identity_t<Number> term) {
  std::atomic_ref(sum).fetch_add(term, std::memory_order_release);
}

void add_to(Ledger::Tally& tally, double seconds, double flops, double gain) {
  add_to(tally.calls, 1);
  add_to(tally.seconds, seconds);
  add_to(tally.flops, flops);
  add_to(tally.gain, gain);
}

std::uintptr_t number_in(pthread_key_t key) { return std::bit_cast<std::uintptr_t>(pthread_getspecific(key)); }

// Null if there is no room. Only the thread that makes the entry fills it.
template <class Entry, std::size_t size, class Fill>
Entry* entry_in(std::array<Entry, size>& table, std::string_view routine, std::string_view shape, int variant,
                const Fill& fill) {
  const std::uint64_t key = std::hash<std::string_view>()((Line() << routine << shape << ' ' << variant).text()) | 1;
  for (std::size_t probe = 0; probe < most_probes; ++probe) {
    Entry& entry = table[(key / 2 + probe) % table.size()];
    std::uint64_t found = std::atomic_ref(entry.key).load(std::memory_order_relaxed);
    if (found == 0 && std::atomic_ref(entry.key).compare_exchange_strong(found, key)) {
      routine.copy(entry.routine.data(), entry.routine.size() - 1);
      if constexpr (std::is_same_v<Entry, Ledger::Entry>) shape.copy(entry.shape.data(), entry.shape.size() - 1);
      fill(entry);
      return &entry;
    }
    if (found == key) return &entry;
  }
  return nullptr;
}

void estimate_on_known_cards(Ledger::Entry& entry, const Operation& operation, const Host& host) {
  if (operation.objection()) return;
  for (std::size_t index = 0; index < known_cards.size(); ++index) {
    const Card card = describe_card(known_cards[index]);
    const Decision decision = decide(operation, {host, {&card, 1}}, {.has_started = true});
    if (means_gpu(decision.reason)) entry.seconds_on_known_cards[index] = static_cast<float>(decision.gpu_seconds);
  }
}

}  // namespace

void CallRecorder::attach(const Gpu& gpu) {
  const int file = is_attached() ? -1 : open_ledger();
  if (file < 0) return;
  void* const memory = mmap(nullptr, sizeof(Ledger), PROT_READ | PROT_WRITE, MAP_SHARED, file, 0);
  close(file);
  if (memory == MAP_FAILED || pthread_key_create(&outermost_, nullptr) != 0 ||
      pthread_key_create(&nested_nanoseconds_, nullptr) != 0)
    return;
  ledger_ = static_cast<Ledger*>(memory);
  ledger_.load()->has_caller = true;
  note_gpu(gpu);
}

void CallRecorder::begin(OpenCall& call, const Operation& operation, const Host& host, liftblas_gpu_mode mode) {
  Ledger* const ledger = ledger_;
  if (ledger == nullptr) return;
  if (operation.flops() >= least_flops_of_a_shape || mode == LIFTBLAS_GPU_ALWAYS) {
    Line shape;
    operation.describe(shape);
    call.entry = entry_in(ledger->by_shape, operation.name(), shape.text(), host.blas_threads,
                          [&](Ledger::Entry& entry) { estimate_on_known_cards(entry, operation, host); });
  } else if (!ledger->counts_small_calls) {
    return;
  }
  if (call.entry == nullptr)
    call.entry = entry_in(ledger->by_routine, operation.name(), "", 0, [](Ledger::Entry& /*entry*/) {});
  start_clock(call);
}

void CallRecorder::end(const OpenCall& call, const Operation& operation, const Decision& decision, const Gpu& gpu) {
  if (call.entry == nullptr) return;
  note_gpu(gpu);
  const bool took_gpu = means_gpu(decision.reason);
  // What the CPU's LAPACK does on the CPU is part of its own call.
  if (call.is_nested && !took_gpu) return;
  const double seconds = stop_clock(call);
  const double gain = took_gpu                   ? decision.cpu_seconds - seconds
                      : decision.gpu_seconds > 0 ? seconds - decision.gpu_seconds
                                                 : 0;
  add_to(took_gpu ? call.entry->gpu : call.entry->cpu, seconds, operation.flops(), gain);
  add_to(ledger_.load()->by_reason[static_cast<std::size_t>(decision.reason)], seconds, operation.flops(), gain);
  if (!took_gpu) std::atomic_ref(call.entry->cpu_reason).store(decision.reason, std::memory_order_relaxed);
}

void CallRecorder::add_to_totals(const Operation& operation, Reason reason, double seconds) {
  add_to(totals_.by_reason[static_cast<std::size_t>(reason)], seconds, operation.flops(), 0);
  // Only a summary shows the routines, and calls are timed for it.
  if (seconds == 0) return;
  if (Ledger::Counts* counts = entry_in(totals_.by_routine, operation.name(), "", 0, [](Ledger::Counts& /*counts*/) {}))
    add_to(means_gpu(reason) ? counts->gpu : counts->cpu, seconds, operation.flops(), 0);
}

void CallRecorder::after_fork_in_child() {
  totals_.by_reason = {};
  // A free row is left alone, which spares the child the copy of its page.
  for (Ledger::Counts& counts : totals_.by_routine) {
    if (counts.key != 0) counts = {};
  }
}

void CallRecorder::begin_watched(OpenCall& call, std::string_view routine, std::string_view shape) {
  if (is_inside_a_call(call)) return;
  const auto fill = [](Ledger::Entry& entry) { entry.is_watched = true; };
  call.entry = entry_in(ledger_.load()->by_shape, routine, shape, 0, fill);
  if (call.entry == nullptr) call.entry = entry_in(ledger_.load()->by_routine, routine, "", 0, fill);
  start_clock(call);
}

void CallRecorder::end_watched(const OpenCall& call) {
  if (call.entry != nullptr) add_to(call.entry->cpu, stop_clock(call), 0, 0);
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
  if (call.is_nested) return;
  pthread_setspecific(outermost_, &call);
  add_to(call.entry->running, 1);
  std::atomic_ref(call.entry->began).store(call.began, std::memory_order_relaxed);
}

double CallRecorder::stop_clock(const OpenCall& call) const {
  const std::uintptr_t nested = number_in(nested_nanoseconds_);
  const double seconds =
      std::max(now() - call.began - 1e-9 * static_cast<double>(nested - call.nested_nanoseconds_before), 0.0);
  if (call.is_nested) {
    pthread_setspecific(nested_nanoseconds_, std::bit_cast<void*>(nested + static_cast<std::uintptr_t>(seconds * 1e9)));
  } else {
    pthread_setspecific(outermost_, nullptr);
    add_to(call.entry->running, -1);
  }
  return seconds;
}

// A process that has tried the GPU knows more than one that has not.
void CallRecorder::note_gpu(const Gpu& gpu) {
  Ledger& ledger = *ledger_;
  const char* const text = gpu.card_text();
  if (noted_gpu_text_ == text || noted_gpu_text_.exchange(text) == text ||
      (ledger.has_started_gpu && !gpu.has_started()))
    return;
  ledger.has_started_gpu = gpu.has_started();
  ledger.gpu_fault = gpu.fault();
  ledger.gpu_text[std::string_view(text).copy(ledger.gpu_text.data(), ledger.gpu_text.size() - 1)] = '\0';
}

}  // namespace liftblas
