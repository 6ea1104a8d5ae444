// How often the callers' large inputs have come back, for the route. It goes by counts and glimpses alone, so a program
// takes the same routes on every run, whatever the card holds. No result relies on it.
#pragma once

#include <atomic>

#include "matrix/glimpse.hpp"
#include "router/keeping.hpp"
#include "system/function_ref.hpp"

namespace liftblas {

class History {
 public:
  struct Record {
    HostBlock input{};
    Glimpse glimpse;
    std::uint64_t latest_use = 0;
    // Since it last changed.
    double repeats = 0;
    // The repeats at which the route began to count on it in this way.
    double counted_from = 0;
    Proof proof = Proof::none;
    // A factor on the price, which grows while counting on it does not pay.
    double wariness = 1;
    // What arming would take for the rest of the process; negative until that has been looked at.
    double forking_seconds = -1;
    const char* why_untracked = nullptr;

    void note_change();
  };

  // Each does nothing while another thread is inside.
  void note_use(const HostBlock& input, FunctionRef<void(Record&)> consult);
  void note_outcome(const HostBlock& input, const KeepingReport& report);

 private:
  [[nodiscard]] Record* record_of(const HostBlock& input);

  std::atomic_flag is_locked_;
  std::uint64_t uses_ = 0;
  std::array<Record, 16> records_;
};

}  // namespace liftblas
