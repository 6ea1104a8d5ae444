#include "tool/report.hpp"

#include <cstring>

#include "system/local_rank.hpp"
#include "tool/commands.hpp"

namespace liftblas::tool {
namespace {

constexpr std::size_t most_costly_calls = 5;
constexpr std::size_t most_costly_lines = 10;

void add(Tally& sum, const Tally& term, int sign = 1) {
  sum.calls += sign * term.calls;
  sum.seconds += sign * term.seconds;
  sum.flops += sign * term.flops;
}

void add(RoutineTally& sum, const RoutineTally& term, int sign = 1) {
  add(sum.gpu, term.gpu, sign);
  add(sum.cpu, term.cpu, sign);
}

template <class Row>
void keep_costliest(std::vector<Row>& rows, std::size_t count) {
  std::ranges::sort(rows, std::greater(), &RoutineTally::seconds);
  rows.resize(std::min(rows.size(), count));
}

std::vector<Ledger::Entry> entries_of(const Ledger& ledger) {
  std::vector<Ledger::Entry> entries;
  // A process may have been killed while it filled one.
  const auto is_used = [](const Ledger::Entry& entry) { return entry.routine[0] != '\0'; };
  std::ranges::copy_if(ledger.by_shape, std::back_inserter(entries), is_used);
  std::ranges::copy_if(ledger.by_routine, std::back_inserter(entries), is_used);
  return entries;
}

// `places` has the file, the number and the source of the line under each mark.
std::vector<Report::SourceLine> costliest_lines(const Ledger& ledger, const Json& places) {
  std::vector<Report::SourceLine> lines;
  for (const Ledger::SourceLine& row : ledger.by_line) {
    const auto place = places.find(std::to_string(row.mark));
    if (row.calls() > 0 && place != places.end()) lines.push_back({row, place->at(0), place->at(1), place->at(2)});
  }
  keep_costliest(lines, most_costly_lines);
  return lines;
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
      add(entries[i], before[i], -1);
      entries[i].running -= before[i].running;
      entries[i].seconds_in_failed_attempts -= before[i].seconds_in_failed_attempts;
      for (const std::size_t proof : {0, 1}) entries[i].counted_on[proof] -= before[i].counted_on[proof];
    }
  };
  ledger.kept = {ledger.kept.calls - earlier.kept.calls, ledger.kept.tracked_calls - earlier.kept.tracked_calls,
                 ledger.kept.bytes - earlier.kept.bytes};
  subtract_entries(ledger.by_shape, earlier.by_shape);
  subtract_entries(ledger.by_routine, earlier.by_routine);
  for (std::size_t i = 0; i < ledger.by_reason.size(); ++i) add(ledger.by_reason[i], earlier.by_reason[i], -1);
  for (std::size_t i = 0; i < ledger.by_line.size(); ++i) add(ledger.by_line[i], earlier.by_line[i], -1);
  for (std::size_t i = 0; i < ledger.tracks.size(); ++i) ledger.tracks[i].seconds -= earlier.tracks[i].seconds;
}

Report make_report(const Ledger& ledger, const std::string& subject, Period period, const KnownCard* card) {
  Report report{subject, rank_in_job(), period.seconds(), ledger.has_caller, ledger.gpu_text.data(), ledger.gpu_fault};
  report.by_reason = ledger.by_reason;
  report.kept = ledger.kept;
  report.why_untracked = ledger.why_untracked.data();
  const std::vector<Ledger::Entry> entries = entries_of(ledger);
  for (const Ledger::Entry& entry : entries) {
    if (entry.running > 0) report.unfinished.push_back({call_text(entry), period.end - entry.began});
    if (entry.calls() == 0) continue;
    entry.is_watched ? add(report.not_offloaded[entry.routine.data()], entry.cpu)
                     : add(report.routines[entry.routine.data()], entry);
    report.gpu_seconds += entry.gpu.seconds;
    report.cpu_seconds += entry.cpu.seconds;
    if (entry.is_held_back) report.held_back_seconds += entry.seconds();
    report.costliest.push_back(entry);
  }
  keep_costliest(report.costliest, most_costly_calls);
  std::ranges::sort(report.unfinished, std::greater(), &Report::Unfinished::seconds);

  double& weight = report.weight_of_calls;
  if (const double in_calls = report.gpu_seconds + report.cpu_seconds; in_calls > 0)
    weight =
        std::clamp(wall_seconds_in_calls(ledger, period) / in_calls, 1.0 / to_double(std::ssize(ledger.tracks)), 1.0);
  report.gpu_seconds *= weight;
  report.cpu_seconds *= weight;
  report.saving = saving_of_this_gpu(ledger, entries, weight);
  if (card == nullptr && ledger.by_reason[static_cast<std::size_t>(Reason::no_gpu)].calls > 0)
    card = card_named(default_card);
  if (card != nullptr)
    report.estimate = {card->name, seconds_saved_by(*card, entries, weight, period, ledger.head.created)};
  return report;
}

const KnownCard* card_called(const std::string& name) {
  if (const KnownCard* const card = card_named(name); card != nullptr || name.empty()) return card;
  std::string names;
  for (const KnownCard& card : known_cards) names.append(names.empty() ? "" : ", ").append(card.name);
  throw Failure(bad_usage, "there are no figures for the card " + name + "; the cards are " + names);
}

std::string call_text(const Ledger::Entry& entry) {
  const char* const ending = entry.scope == Ledger::Scope::similar_shapes ? ", and similar shapes"
                             : entry.scope == Ledger::Scope::one_shape    ? ""
                             : entry.is_watched                           ? ""
                                                                          : ", small or other shapes";
  return std::string(entry.routine.data()) + entry.shape.data() + ending;
}

int report_between(const ReportOptions& options) {
  const KnownCard* const card = card_called(options.card);
  const std::unique_ptr<Ledger> earlier = read_ledger(STDIN_FILENO), ledger = read_ledger(STDIN_FILENO);
  subtract(*ledger, *earlier);
  Report report = make_report(*ledger, options.subject, {options.begin, options.end}, card);
  report.costliest_lines = costliest_lines(*ledger, Json::parse(std::cin));
  print_json({{"data", to_json(report)}, {"tables", to_tables(report)}, {"text", to_text(report)}});
  return success;
}

}  // namespace liftblas::tool
