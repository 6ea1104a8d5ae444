// One process's calls: for the counters of the C API, and LIFTBLAS_LOG=summary.
#pragma once

#include <string>

#include "core/tally.hpp"
#include "gpu/operation.hpp"

namespace liftblas {

class CallTotals {
 public:
  // `seconds` is 0 unless calls are timed.
  void add(const Operation& operation, Reason reason, double seconds);
  void after_fork_in_child();

  [[nodiscard]] liftblas_counters counters() const;
  // A table, each of whose lines follows a line break. Empty if no call was timed.
  [[nodiscard]] std::string summary() const;

 private:
  std::array<Tally, reason_count> by_reason_{};
  std::array<RoutineTally, 512> by_routine_{};
};

}  // namespace liftblas
