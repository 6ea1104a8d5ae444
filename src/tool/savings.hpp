// From the seconds of calls to those of the clock on the wall, and what a GPU saves of these.
#pragma once

#include <vector>

#include "core/ledger.hpp"

namespace liftblas::tool {

// On the monotonic clock.
struct Period {
  double begin = 0;
  double end = 0;

  [[nodiscard]] double seconds() const { return end - begin; }
};

// At each moment, the busiest of the threads that are making calls stands for all.
double wall_seconds_in_calls(const Ledger& ledger, Period period);

struct Saving {
  double seconds = 0;
  bool is_cpu_measured = false;
};

// What the calls that went to the GPU have saved. `weight` is the wall time of a second of calls.
Saving saving_of_this_gpu(const Ledger& ledger, const std::vector<Ledger::Entry>& entries, double weight);

// Against the run as it was. `launched` is when the server would have been started ahead.
double seconds_saved_by(const KnownCard& card, const std::vector<Ledger::Entry>& entries, double weight, Period period,
                        double launched);

}  // namespace liftblas::tool
