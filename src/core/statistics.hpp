// What went where: the counters of the C API, and the table of LIFTBLAS_LOG=summary.
#pragma once

#include <array>
#include <atomic>
#include <string>

#include "blas/names.hpp"
#include "router/router.hpp"

namespace liftblas {

class Statistics {
 public:
  void add(const Call& call, Reason reason, double seconds);
  void clear();

  [[nodiscard]] liftblas_counters counters() const;
  // Empty if there has been no call.
  [[nodiscard]] std::string summary() const;

 private:
  struct Tally {
    std::atomic<std::uint64_t> calls{0};
    std::atomic<double> flops{0};
    std::atomic<double> seconds{0};
  };
  struct Sides {
    Tally gpu;
    Tally cpu;
  };

  std::array<Sides, slot_count> routines_;
  std::array<std::atomic<std::uint64_t>, reason_count> reasons_{};
};

}  // namespace liftblas
