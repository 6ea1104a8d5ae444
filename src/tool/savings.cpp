#include "tool/savings.hpp"

#include <map>
#include <utility>

#include "tool/cpu_speed.hpp"

namespace liftblas::tool {
namespace {

// A routine is timed if it has this share of the CPU's time, and that is this much in all.
constexpr double least_share_to_measure = 0.1;
constexpr double least_seconds_to_measure = 0.05;

// The user waits for it.
double seconds_for_samples(double at_stake) { return std::clamp(at_stake / 3, 0.2, 2.0); }

// How many times the entry's first call these are worth.
double multiple_of_first(const Ledger::Entry& entry, const Tally& calls) {
  return entry.scope == Ledger::Scope::similar_shapes && entry.flops > 0 ? calls.flops / entry.flops
                                                                         : static_cast<double>(calls.calls);
}

double presumed_cpu_seconds(const Ledger::Entry& entry) {
  return entry.scope == Ledger::Scope::any_shape ? entry.gpu.seconds
                                                 : entry.cpu_estimate * multiple_of_first(entry, entry.gpu);
}

// Of a call, where a loop ran on the CPU until its matrix was kept.
std::optional<double> seconds_before_keeping(const Ledger::Entry& entry) {
  const bool has_begun_on_cpu = entry.scope == Ledger::Scope::one_shape && entry.cpu.calls >= 3 &&
                                entry.counted_on[0] + entry.counted_on[1] > 0 &&
                                (entry.cpu_reason == Reason::cpu_faster || entry.cpu_reason == Reason::start_up);
  return has_begun_on_cpu ? std::optional(entry.cpu.seconds / static_cast<double>(entry.cpu.calls)) : std::nullopt;
}

// Factors on the estimates for the calls that ran on the GPU.
class CpuCorrections {
 public:
  CpuCorrections(const Ledger& ledger, std::vector<Ledger::Entry> entries, double weight) {
    std::erase_if(entries, [](const Ledger::Entry& entry) { return entry.gpu.calls == 0 || entry.cpu_estimate == 0; });
    std::ranges::sort(entries, std::greater(), presumed_cpu_seconds);
    std::map<std::string, double> by_routine;
    double all = 0, measured = 0, corrected = 0;
    for (const Ledger::Entry& entry : entries) {
      by_routine[entry.routine.data()] += presumed_cpu_seconds(entry);
      all += presumed_cpu_seconds(entry);
    }
    // Each routine's costliest shape stands for it, and the mean of the routines for the rest.
    for (const Ledger::Entry& entry : entries) {
      const double seconds = std::exchange(by_routine[entry.routine.data()], 0);
      if (all < least_seconds_to_measure || seconds < least_share_to_measure * all) continue;
      const std::optional<double> own = seconds_before_keeping(entry);
      const std::optional<double> factor =
          own ? *own / entry.cpu_estimate
              : measured_over_estimate(ledger, entry, 1 / weight, seconds / all * seconds_for_samples(weight * all));
      if (!factor) continue;
      factors_[entry.routine.data()] = *factor;
      measured += seconds;
      corrected += seconds * *factor;
    }
    if (measured > 0) mean_ = corrected / measured;
  }

  [[nodiscard]] bool is_measured() const { return !factors_.empty(); }
  [[nodiscard]] double cpu_seconds(const Ledger::Entry& entry) const {
    if (const std::optional<double> each = seconds_before_keeping(entry))
      return *each * static_cast<double>(entry.gpu.calls);
    const auto own = factors_.find(entry.routine.data());
    const double factor = entry.cpu_estimate == 0 ? 1 : own == factors_.end() ? mean_ : own->second;
    return factor * presumed_cpu_seconds(entry);
  }

 private:
  std::map<std::string, double> factors_;
  double mean_ = 1;
};

bool would_stay_on_any_cpu(const Ledger::Entry& entry) {
  return lies_in_data(entry.cpu_reason) || entry.cpu_reason == Reason::rounding_mode;
}

}  // namespace

double wall_seconds_in_calls(const Ledger& ledger, Period period) {
  struct Stretch : Period {
    double share_in_calls;
  };
  std::vector<Stretch> stretches;
  std::vector<double> moments;
  for (const Ledger::Track& track : ledger.tracks) {
    const Period own{std::max(track.first_began, period.begin), std::min(track.last_ended, period.end)};
    if (track.seconds <= 0 || own.seconds() <= 0) continue;
    stretches.push_back({own, std::min(track.seconds / own.seconds(), 1.0)});
    moments.insert(moments.end(), {own.begin, own.end});
  }
  std::ranges::sort(moments);
  double seconds = 0;
  for (std::size_t next = 1; next < moments.size(); ++next) {
    double busiest = 0;
    for (const Stretch& stretch : stretches) {
      if (stretch.begin <= moments[next - 1] && moments[next] <= stretch.end)
        busiest = std::max(busiest, stretch.share_in_calls);
    }
    seconds += busiest * (moments[next] - moments[next - 1]);
  }
  return seconds;
}

Saving saving_of_this_gpu(const Ledger& ledger, const std::vector<Ledger::Entry>& entries, double weight) {
  const CpuCorrections corrections(ledger, entries, weight);
  double saved = 0;
  for (const Ledger::Entry& entry : entries)
    saved += corrections.cpu_seconds(entry) - entry.gpu.seconds - entry.seconds_in_failed_attempts;
  return {weight * saved, corrections.is_measured()};
}

double seconds_saved_by(const KnownCard& card, const std::vector<Ledger::Entry>& entries, double weight, Period period,
                        double launched) {
  double saved = 0;
  double first_call = period.end;
  bool had_gpu = false;
  for (const Ledger::Entry& entry : entries) {
    const std::size_t index = &card - known_cards.data();
    had_gpu |= entry.gpu.calls > 0;
    // The share of the calls that the card would take, and their mean time there, counting none for the others.
    double taken = 0, on_card = 0, left = 1;
    const auto add = [&](double share, double seconds) {
      if (seconds == 0 || would_stay_on_any_cpu(entry)) return;
      std::tie(taken, on_card, left) = std::tuple(taken + share, on_card + share * seconds, left - share);
    };
    if (entry.calls() == 0) continue;
    for (const std::size_t proof : {0, 1})
      add(to_double(entry.counted_on[proof]) / static_cast<double>(entry.calls()), entry.seconds_if_kept[proof][index]);
    add(left, entry.seconds_on_known_cards[index]);
    saved -= left * weight * (presumed_cpu_seconds(entry) - entry.gpu.seconds);
    if (taken == 0) continue;
    // Calls that ran side by side would take turns on the card.
    saved += taken * weight * entry.seconds() -
             on_card * (multiple_of_first(entry, entry.gpu) + multiple_of_first(entry, entry.cpu));
    first_call = std::min(first_call, std::max(entry.first_began, period.begin));
  }
  // The first call waits for what is left of the start.
  if (first_call < period.end) saved -= std::max(launched + start_up_seconds - first_call, 0.0);
  return had_gpu ? saved : std::max(saved, 0.0);
}

}  // namespace liftblas::tool
