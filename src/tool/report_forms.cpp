// A report for programs and for people.
#include <sstream>

#include "system/text.hpp"
#include "tool/report.hpp"

namespace liftblas::tool {
namespace {

const char* route_of(const RoutineTally& entry) {
  return entry.cpu.calls == 0 ? "gpu" : entry.gpu.calls == 0 ? "cpu" : "both";
}

const char* reason_of(const Ledger::Entry& entry) {
  return entry.is_watched ? "not-offloaded" : entry.cpu.calls > 0 ? name_of(entry.cpu_reason) : "";
}

template <class Use>
void for_each_cpu_reason(const Report& report, const Use& use) {
  for (std::size_t index = 0; index < report.by_reason.size(); ++index) {
    const auto reason = static_cast<Reason>(index);
    if (!means_gpu(reason) && report.by_reason[index].calls > 0) use(reason, report.by_reason[index]);
  }
}

std::string saving(double seconds, const char* saved, const char* lost) {
  return duration(std::abs(seconds)) + (seconds < 0 ? lost : saved);
}

Table overview(const Report& report) {
  const auto share = [&](double seconds) {
    return duration(seconds) + ", " + fixed(100 * seconds / report.seconds, 0) + "%";
  };
  Table rows{{"run time", duration(report.seconds)}};
  if (!report.call_arrived) return rows;
  rows.push_back({"BLAS and LAPACK on the GPU", share(report.gpu_seconds)});
  rows.push_back({"BLAS and LAPACK on the CPU", share(report.cpu_seconds)});
  if (report.saving.seconds != 0)
    rows.push_back({"estimate for this GPU", saving(report.saving.seconds, " saved", " lost") + " against " +
                                                 (report.saving.is_cpu_measured ? "this" : "a presumed") +
                                                 " CPU, start-up included"});
  if (report.estimate) {
    rows.push_back({"estimate for one " + std::string(report.estimate->card),
                    saving(report.estimate->saved_seconds, " less", " more") +
                        " than this run, from the card's published figures"});
  }
  if (report.kept.calls > 0) {
    rows.push_back({"kept on the card", std::to_string(report.kept.calls) + " calls were spared " +
                                            fixed(to_double(report.kept.bytes) * 1e-9, 1) + " GB of uploads; " +
                                            std::to_string(report.kept.tracked_calls) + " of them by tracking writes"});
  }
  if (!report.why_untracked.empty()) rows.push_back({"writes were not tracked", report.why_untracked});
  if (!report.gpu.empty()) rows.push_back({"GPU", report.gpu});
  return rows;
}

Table costliest_calls(const Report& report) {
  Table rows{{"costliest calls", "calls", "time", "route", "reason"}};
  for (const Ledger::Entry& entry : report.costliest) {
    rows.push_back({call_text(entry), std::to_string(entry.calls()), duration(entry.seconds()), route_of(entry),
                    reason_of(entry)});
  }
  for (const auto& [call, seconds] : report.unfinished)
    rows.push_back({call, "1", "up to " + duration(seconds), "", "unfinished"});
  return rows;
}

Table costliest_lines(const Report& report) {
  constexpr std::size_t longest_source = 60;
  Table rows{{"costliest lines", "routine", "calls", "time", "route", "source"}};
  for (const Report::SourceLine& line : report.costliest_lines) {
    std::size_t length = std::min(line.source.size(), longest_source);
    // Not within a character of UTF-8.
    while ((line.source[length] & 0xC0) == 0x80) ++length;
    rows.push_back({line.file + ":" + std::to_string(line.number), line.routine.data(), std::to_string(line.calls()),
                    duration(line.seconds()), route_of(line), line.source.substr(0, length)});
  }
  return rows;
}

Table routines(const Report& report) {
  Table rows{{"routine", "GPU calls", "GPU seconds", "GPU Gflop", "CPU calls", "CPU seconds", "CPU Gflop"}};
  for (const auto& [name, sides] : report.routines) {
    std::vector<std::string>& row = rows.emplace_back(1, name);
    for (const Tally& side : {sides.gpu, sides.cpu})
      row.insert(row.end(), {std::to_string(side.calls), fixed(side.seconds, 3), fixed(side.flops * 1e-9, 1)});
  }
  return rows;
}

Table reasons(const Report& report) {
  Table rows{{"why on the CPU", "calls", "time"}};
  for_each_cpu_reason(report, [&](Reason reason, const Tally& tally) {
    rows.push_back({std::string(name_of(reason)) + ": " + explanation_of(reason), std::to_string(tally.calls),
                    duration(tally.seconds)});
  });
  for (const auto& [name, tally] : report.not_offloaded)
    rows.push_back({name + " is never offloaded", std::to_string(tally.calls), duration(tally.seconds)});
  return rows;
}

}  // namespace

Json to_json(const Report& report) {
  Json json{
      {"call_arrived", report.call_arrived},
      {"rank", report.rank ? Json(*report.rank) : Json()},
      {"seconds", report.seconds},
      {"gpu_seconds", report.gpu_seconds},
      {"cpu_seconds", report.cpu_seconds},
      {"estimated_seconds_saved", report.saving.seconds},
      {"cpu_speed_measured", report.saving.is_cpu_measured},
      {"gpu", report.gpu},
      {"kept",
       {{"calls", report.kept.calls}, {"tracked_calls", report.kept.tracked_calls}, {"bytes", report.kept.bytes}}},
      {"untracked", report.why_untracked.empty() ? Json() : Json(report.why_untracked)},
      {"estimate", nullptr},
      {"advice", advice_for(report)},
      {"costliest", Json::array()},
      {"lines", Json::array()},
      {"unfinished", Json::array()},
      {"routines", Json::object()},
      {"not_offloaded", Json::object()},
      {"cpu_reasons", Json::object()}};
  if (report.estimate)
    json["estimate"] = {{"card", report.estimate->card}, {"estimated_seconds_saved", report.estimate->saved_seconds}};
  for (const Ledger::Entry& entry : report.costliest) {
    json["costliest"].push_back({{"call", call_text(entry)},
                                 {"calls", entry.calls()},
                                 {"seconds", entry.seconds()},
                                 {"route", route_of(entry)},
                                 {"reason", reason_of(entry)}});
  }
  for (const Report::SourceLine& line : report.costliest_lines) {
    json["lines"].push_back({{"file", line.file},
                             {"line", line.number},
                             {"source", line.source},
                             {"routine", line.routine.data()},
                             {"calls", line.calls()},
                             {"seconds", line.seconds()},
                             {"route", route_of(line)}});
  }
  for (const auto& [call, seconds] : report.unfinished)
    json["unfinished"].push_back({{"call", call}, {"seconds", seconds}});
  for (const auto& [name, sides] : report.routines) {
    json["routines"][name] = {{"gpu_calls", sides.gpu.calls},        {"gpu_seconds", sides.gpu.seconds},
                              {"gpu_gflop", sides.gpu.flops * 1e-9}, {"cpu_calls", sides.cpu.calls},
                              {"cpu_seconds", sides.cpu.seconds},    {"cpu_gflop", sides.cpu.flops * 1e-9}};
  }
  for (const auto& [name, tally] : report.not_offloaded)
    json["not_offloaded"][name] = {{"calls", tally.calls}, {"seconds", tally.seconds}};
  for_each_cpu_reason(report,
                      [&](Reason reason, const Tally& tally) { json["cpu_reasons"][name_of(reason)] = tally.calls; });
  return json;
}

std::vector<Table> to_tables(const Report& report) {
  std::vector<Table> tables(1, overview(report));
  for (const Table& table : {costliest_calls(report), costliest_lines(report), routines(report), reasons(report)}) {
    if (table.size() > 1) tables.push_back(table);
  }
  return tables;
}

std::string to_text(const Report& report) {
  std::ostringstream text;
  text << "liftblas: " << (report.call_arrived ? "summary for " : "no call arrived from ") << report.subject
       << (report.rank ? ", rank " + std::to_string(*report.rank) : "") << "\n";
  for (const Table& table : to_tables(report)) print_table(text << "\n", table);
  text << "\nWhat would help most: " << advice_for(report) << "\n";
  return text.str();
}

}  // namespace liftblas::tool
