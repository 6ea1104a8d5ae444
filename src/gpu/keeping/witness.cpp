#include "gpu/keeping/witness.hpp"

#include <utility>

#include "engine/host_hash.hpp"
#include "gpu/operation.hpp"

namespace liftblas {
namespace {

constexpr std::size_t most_known = 16;
constexpr Index least_uses_of_a_watch = 8;
constexpr int most_false_alarms = 2;

std::vector<std::byte> ends_of(Run& run, const HostBlock& input) {
  const Pages pages = pages_of(input);
  const Index bytes = end_of(input) - input.data;
  const Index head = std::min(static_cast<Index>(pages.begin) - reinterpret_cast<Index>(input.data), bytes);
  const Index tail = bytes - head - static_cast<Index>(pages.end - pages.begin);
  std::vector<std::byte> ends(static_cast<std::size_t>(head + tail));
  run.enter_access();
  std::copy_n(end_of(input) - tail, tail, std::copy_n(input.data, head, ends.begin()));
  run.access().leave();
  return ends;
}

std::shared_ptr<const Contents> hash_of(Run& run, const HashKey& key, const HostBlock& input, Type type) {
  Scan scan(type);
  HostHash hash(input, key, &scan);
  while (!hash.is_done()) hash.advance(run);
  return std::make_shared<Contents>(Contents{input.mask, std::move(hash.digests()), scan.all(), is_single(type)});
}

// It needs no scan, and ends at the first difference.
bool still_holds(Run& run, const HashKey& key, const HostBlock& input, const Contents& contents) {
  HostHash hash(input, key, nullptr);
  while (!hash.is_done()) {
    if (!hash.advance_along(run, contents.digests)) return false;
  }
  return true;
}

}  // namespace

Witness::Known& Witness::known_of(const HostBlock& input) {
  auto found = std::ranges::find_if(known_, [&](const Known& known) { return is_same_view(known.input, input); });
  if (found != known_.end()) return *std::rotate(found, found + 1, known_.end());
  if (known_.size() == most_known) {
    tracker_.forget(known_.front().watch);
    known_.erase(known_.begin());
  }
  return known_.emplace_back(Known{input});
}

void Witness::stop_tracking() {
  tracker_.forget_all();
  for (Known& known : known_) known.watch = WriteTracker::Watch::none;
}

bool Witness::is_unwritten(Run& run, const Known& known) const {
  return tracker_.is_unwritten(known.watch) && ends_of(run, known.input) == known.ends;
}

std::shared_ptr<const Contents> Witness::contents_of(Run& run, const HashKey& key, Type type,
                                                     const KeepingRequest& request, KeepingReport& report) {
  using enum WriteTracker::Watch;
  Known& known = known_of(request.input);
  if (is_unwritten(run, known) && known.contents->is_single == is_single(type)) {
    ++known.uses_of_watch;
    report.proof = Proof::tracking;
    return known.contents;
  }
  // A watch that is lost in the midst of a loop is not renewed before the hash has shown whether that is worth it.
  const bool has_lost_watch = known.watch != none && request.is_continued;
  tracker_.forget(std::exchange(known.watch, none));
  WriteTracker::Watch watch = none;
  if (request.proof == Proof::tracking && !has_lost_watch) {
    watch = tracker_.watch(pages_of(known.input), report.why_untracked);
    if (watch == none && request.needs_tracking) throw Declined{Reason::cpu_faster};
  }

  bool is_same = false;
  try {
    known.ends = ends_of(run, known.input);
    is_same = known.contents && still_holds(run, key, known.input, *known.contents);
    report.has_changed = request.is_continued && known.contents && !is_same;
    if (!is_same) {
      known.contents.reset();
      known.false_alarms = 0;
    }
    if (report.has_changed && request.needs_unchanged) throw Declined{Reason::cpu_faster};
    if (!is_same || known.contents->is_single != is_single(type)) known.contents = hash_of(run, key, known.input, type);
  } catch (...) {
    tracker_.forget(watch);
    throw;
  }
  if (has_lost_watch && is_same && known.uses_of_watch < least_uses_of_a_watch &&
      ++known.false_alarms >= most_false_alarms)
    report.why_untracked = "the program keeps writing to the matrix's pages";
  known.watch = watch;
  known.uses_of_watch = 0;
  return known.contents;
}

}  // namespace liftblas
