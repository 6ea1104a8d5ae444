// What liftblas did for a program, worked out from its ledger.
#pragma once

#include <map>
#include <memory>

#include "tool/output.hpp"
#include "tool/savings.hpp"

namespace liftblas::tool {

// For an estimate where there is no GPU, and the user has named none.
inline constexpr const char* default_card = "H100";

struct Report {
  struct SourceLine : RoutineTally {
    std::string file;
    int number = 0;
    std::string source;
  };
  struct Unfinished {
    std::string call;
    double seconds = 0;  // since it began
  };
  struct Estimate {
    std::string_view card;
    double saved_seconds = 0;
  };

  std::string subject;
  std::optional<int> rank;
  double seconds = 0;
  bool call_arrived = false;
  // The card, or why there is none.
  std::string gpu;
  GpuFault gpu_fault = GpuFault::other;
  std::map<std::string, RoutineTally> routines;
  std::map<std::string, Tally> not_offloaded;
  std::array<Tally, reason_count> by_reason{};
  Ledger::Kept kept{};
  std::string why_untracked;
  // Of those with the reason `off`: what the program itself has kept on the CPU.
  double held_back_seconds = 0;
  std::vector<Ledger::Entry> costliest;
  std::vector<Unfinished> unfinished;
  std::vector<SourceLine> costliest_lines;

  // Calls that ran side by side count for less here, so that the rest is in wall time.
  double weight_of_calls = 1;
  double gpu_seconds = 0;
  double cpu_seconds = 0;
  Saving saving;
  std::optional<Estimate> estimate;
  // Of page faults that huge pages could spare.
  double small_page_seconds = 0;
};

// Reads a ledger's whole file from `file`, at its position.
std::unique_ptr<Ledger> read_ledger(int file);

// Leaves what has happened since `earlier`.
void subtract(Ledger& ledger, const Ledger& earlier);

// Without `card`, there is an estimate only if a GPU was missed.
Report make_report(const Ledger& ledger, const std::string& subject, Period period, const KnownCard* card);

// Throws Failure with the cards that there are. Null for an empty name.
const KnownCard* card_called(const std::string& name);

// The one thing that would help most.
std::string advice_for(const Report& report);

// For a routine that is only watched: what a program could do about its time. Empty for any other name.
std::string_view way_round(std::string_view routine);

// Such as "dgesv n=8000 nrhs=1".
std::string call_text(const Ledger::Entry& entry);

Json to_json(const Report& report);
// All but the first have a header.
std::vector<Table> to_tables(const Report& report);
std::string to_text(const Report& report);

}  // namespace liftblas::tool
