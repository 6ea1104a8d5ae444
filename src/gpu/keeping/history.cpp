#include "gpu/keeping/history.hpp"

namespace liftblas {

void History::Record::note_change() {
  if (proof != Proof::none) wariness = repeats < 3 * counted_from ? 8 * wariness : std::max(wariness / 8, 1.0);
  repeats = 0;
  proof = Proof::none;
  // It may be another matrix now, in other memory.
  why_untracked = nullptr;
  forking_seconds = -1;
}

History::Record* History::record_of(const HostBlock& input) {
  auto* const found =
      std::ranges::find_if(records_, [&](const Record& record) { return is_same_view(record.input, input); });
  return found == records_.end() ? nullptr : found;
}

void History::note_use(const HostBlock& input, FunctionRef<void(Record&)> consult) {
  const Glimpse glimpse(input);
  if (is_locked_.test_and_set(std::memory_order_acquire)) return;
  Record* record = record_of(input);
  if (record == nullptr) {
    // A stream of temporaries must not push out those that come back.
    const auto worth = [&](const Record& each) { return each.latest_use + (each.repeats > 0 ? 256 : 0); };
    *(record = std::ranges::min_element(records_, {}, worth)) = {input};
  } else if (record->glimpse.agrees_with(glimpse)) {
    ++record->repeats;
  } else {
    record->note_change();
  }
  record->glimpse = glimpse;
  record->latest_use = ++uses_;
  if (record->repeats > 0) consult(*record);
  is_locked_.clear(std::memory_order_release);
}

void History::note_outcome(const HostBlock& input, const KeepingReport& report) {
  if ((!report.has_changed && report.why_untracked == nullptr) || is_locked_.test_and_set(std::memory_order_acquire))
    return;
  if (Record* const record = record_of(input)) {
    if (report.why_untracked != nullptr) record->why_untracked = report.why_untracked;
    if (report.has_changed) record->note_change();
  }
  is_locked_.clear(std::memory_order_release);
}

}  // namespace liftblas
