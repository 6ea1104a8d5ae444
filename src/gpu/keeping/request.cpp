#include "gpu/keeping/request.hpp"

#include <bit>
#include <cmath>

#include "gpu/keeping/kept_costs.hpp"
#include "system/files.hpp"
#include "system/signal_block.hpp"
#include "system/text.hpp"
#include "system/write_tracker.hpp"

namespace liftblas {
namespace {

// The look for pinned pages copies all page tables, and each page faults once afterwards. The size is rounded
// coarsely, so that it is the same on every run.
double seconds_of_forking() {
  constexpr double seconds_a_gibibyte = 0.07;
  const double kibibytes = number_after("RssAnon:", read_file("/proc/thread-self/status").value_or("")).value_or(0);
  return seconds_a_gibibyte * static_cast<double>(std::bit_floor(static_cast<std::uint64_t>(kibibytes) >> 21) * 2);
}

void look_at_process(History::Record& record) try {
  const SignalBlock signal_block;
  record.why_untracked = WriteTracker::objection(pages_of(record.input));
  record.forking_seconds = seconds_of_forking();
} catch (const std::bad_alloc&) {
  record.why_untracked = "the host is out of memory";
}

Proof best_proof(History::Record& record, const Operation& operation, const Machine& machine, bool is_always,
                 KeepMode setting) {
  const auto pays = [&](Proof proof) {
    const double more = proof == Proof::tracking ? std::max(record.forking_seconds, 0.0) : 0;
    const double repeats = is_always ? 0 : KeptCosts(operation, proof).repeats_that_pay(machine, more);
    return record.proof >= proof ? std::isfinite(repeats) : record.repeats >= record.wariness * repeats;
  };
  const auto may_track = [&] {
    return setting == KeepMode::on && record.why_untracked == nullptr && pays(Proof::tracking);
  };
  if (record.forking_seconds < 0 && may_track()) look_at_process(record);
  return may_track() ? Proof::tracking : pays(Proof::hash) ? Proof::hash : Proof::none;
}

}  // namespace

KeepingRequest request_keeping(History& history, const Operation& operation, const Machine& machine,
                               const Situation& situation, KeepMode setting, const char*& why_untracked) {
  if (setting == KeepMode::off || situation.mode == LIFTBLAS_GPU_OFF || !operation.has_work()) return {};
  const bool is_always = situation.mode == LIFTBLAS_GPU_ALWAYS;
  KeepingRequest request{.least_bytes = is_always ? least_kept_bytes_in_tests : least_kept_bytes};
  const std::optional<HostBlock> input = operation.largest_input();
  if (!input || bytes_of(*input) < request.least_bytes || is_steady(operation, situation)) return request;
  const bool may_count = is_always ? operation.gpu_seconds_if_kept(machine) &&
                                         (machine.cards.size() == 1 || !operation.gpu_seconds(machine, 2))
                                   : operation.cpu_seconds(machine.host) > least_gpu_seconds;
  if (!may_count) return request;

  request.input = *input;
  history.note_use(*input, [&](History::Record& record) {
    request.proof = best_proof(record, operation, machine, is_always, setting);
    request.is_continued = record.proof != Proof::none;
    if (request.proof > record.proof)
      std::tie(record.proof, record.counted_from) = std::pair(request.proof, record.repeats);
    why_untracked = record.why_untracked;
  });
  if (request.proof == Proof::none || is_always) return request;
  const auto gains = [&](const Costs& costs) {
    return means_gpu(decide(costs, machine, {.has_started = true}).reason);
  };
  request.needs_unchanged = !gains(operation);
  request.needs_tracking = request.needs_unchanged && !gains(KeptCosts(operation, Proof::hash));
  return request;
}

}  // namespace liftblas
