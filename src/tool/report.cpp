#include "tool/report.hpp"

#include <cstring>

#include "tool/commands.hpp"

namespace liftblas::tool {
namespace {

constexpr std::size_t most_costly_calls = 5;

void add(Ledger::Tally& sum, const Ledger::Tally& term, int sign = 1) {
  sum.calls += sign * term.calls;
  sum.seconds += sign * term.seconds;
  sum.flops += sign * term.flops;
  sum.gain += sign * term.gain;
}

double seconds_of(const Ledger::Entry& entry) { return entry.gpu.seconds + entry.cpu.seconds; }

std::vector<Ledger::Entry> entries_of(const Ledger& ledger) {
  std::vector<Ledger::Entry> entries;
  // A process may have been killed while it filled one.
  const auto is_used = [](const Ledger::Entry& entry) { return entry.routine[0] != '\0'; };
  std::ranges::copy_if(ledger.by_shape, std::back_inserter(entries), is_used);
  std::ranges::copy_if(ledger.by_routine, std::back_inserter(entries), is_used);
  return entries;
}

bool would_stay_on_any_cpu(const Ledger::Entry& entry) {
  const Reason reason = entry.cpu_reason;
  return lies_in_data(reason) || reason == Reason::rounding_mode;
}

// Against the run as it was.
double seconds_saved_by(const KnownCard& card, const std::vector<Ledger::Entry>& entries, double weight) {
  double saved = 0;
  double best_call = 0;
  bool has_paid_for_start = false;
  for (const Ledger::Entry& entry : entries) {
    const auto calls = static_cast<double>(entry.gpu.calls + entry.cpu.calls);
    const double on_card = entry.seconds_on_known_cards[&card - known_cards.data()];
    has_paid_for_start |= entry.gpu.calls > 0;
    if (on_card == 0 || calls == 0 || would_stay_on_any_cpu(entry)) {
      saved -= weight * entry.gpu.gain;
      continue;
    }
    // Calls that ran side by side would take turns on the card.
    saved += weight * seconds_of(entry) - calls * on_card;
    best_call = std::max(best_call, seconds_of(entry) / calls - on_card);
  }
  if (has_paid_for_start) return saved - start_up_seconds;
  // Unless one call pays for the start, as much again is passed up before it.
  return std::max(saved - start_up_seconds * (best_call < start_up_seconds ? 2 : 1), 0.0);
}

}  // namespace

std::unique_ptr<Ledger> read_ledger(int file) {
  std::vector<char> bytes(ledger_bytes);
  for (std::size_t done = 0; done < bytes.size();) {
    const ssize_t count = read(file, bytes.data() + done, bytes.size() - done);
    if (count <= 0) throw Failure(found_problem, "the record of the calls cannot be read");
    done += static_cast<std::size_t>(count);
  }
  auto ledger = std::make_unique<Ledger>();
  std::memcpy(ledger.get(), bytes.data(), sizeof(Ledger));
  return ledger;
}

void subtract(Ledger& ledger, const Ledger& earlier) {
  const auto subtract_entries = [](auto& entries, const auto& before) {
    for (std::size_t i = 0; i < entries.size(); ++i) {
      add(entries[i].gpu, before[i].gpu, -1);
      add(entries[i].cpu, before[i].cpu, -1);
      entries[i].running -= before[i].running;
    }
  };
  subtract_entries(ledger.by_shape, earlier.by_shape);
  subtract_entries(ledger.by_routine, earlier.by_routine);
  for (std::size_t i = 0; i < ledger.by_reason.size(); ++i) add(ledger.by_reason[i], earlier.by_reason[i], -1);
}

Report make_report(const Ledger& ledger, const std::string& subject, double seconds, double end,
                   const KnownCard* card) {
  Report report{subject, seconds, ledger.has_caller, ledger.gpu_text.data(), ledger.gpu_fault};
  report.by_reason = ledger.by_reason;
  const std::vector<Ledger::Entry> entries = entries_of(ledger);
  for (const Ledger::Entry& entry : entries) {
    if (entry.running > 0) report.unfinished.push_back({call_text(entry), end - entry.began});
    if (entry.gpu.calls + entry.cpu.calls == 0) continue;
    if (entry.is_watched) {
      add(report.not_offloaded[entry.routine.data()], entry.cpu);
    } else {
      add(report.routines[entry.routine.data()].gpu, entry.gpu);
      add(report.routines[entry.routine.data()].cpu, entry.cpu);
    }
    report.gpu_seconds += entry.gpu.seconds;
    report.cpu_seconds += entry.cpu.seconds;
    report.saved_seconds += entry.gpu.gain;
    report.costliest.push_back(entry);
  }
  std::ranges::sort(report.costliest, std::greater(), seconds_of);
  report.costliest.resize(std::min(report.costliest.size(), most_costly_calls));
  std::ranges::sort(report.unfinished, std::greater(), &Report::Unfinished::seconds);

  if (const double in_calls = report.gpu_seconds + report.cpu_seconds; in_calls > seconds)
    report.weight_of_calls = seconds / in_calls;
  for (double* sum : {&report.gpu_seconds, &report.cpu_seconds, &report.saved_seconds}) *sum *= report.weight_of_calls;
  if (card == nullptr && ledger.by_reason[static_cast<std::size_t>(Reason::no_gpu)].calls > 0)
    card = card_named(default_card);
  if (card != nullptr) report.estimate = {card->name, seconds_saved_by(*card, entries, report.weight_of_calls)};
  return report;
}

const KnownCard* card_called(const std::string& name) {
  if (const KnownCard* const card = card_named(name); card != nullptr || name.empty()) return card;
  std::string names;
  for (const KnownCard& card : known_cards) names.append(names.empty() ? "" : ", ").append(card.name);
  throw Failure(bad_usage, "there are no figures for the card " + name + "; the cards are " + names);
}

std::string call_text(const Ledger::Entry& entry) {
  return std::string(entry.routine.data()) + (entry.shape[0] == '\0' ? ", small or other shapes" : entry.shape.data());
}

int report_between(const ReportOptions& options) {
  const KnownCard* const card = card_called(options.card);
  const std::unique_ptr<Ledger> earlier = read_ledger(STDIN_FILENO), ledger = read_ledger(STDIN_FILENO);
  subtract(*ledger, *earlier);
  const Report report = make_report(*ledger, options.subject, options.end - options.begin, options.end, card);
  print_json({{"data", to_json(report)}, {"tables", to_tables(report)}, {"text", to_text(report)}});
  return success;
}

}  // namespace liftblas::tool
