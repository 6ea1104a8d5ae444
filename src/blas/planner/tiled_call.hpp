// A level-3 call, cut up for some cards.
#pragma once

#include <optional>
#include <span>
#include <vector>

#include "blas/cpu_blas.hpp"
#include "blas/planner/placement.hpp"

namespace liftblas {

class TiledCall {
 public:
  // Shares a call that has work among the engine's first devices by their speed, and reserves their memory. A budget
  // is lowered where its card is short of it. Fails if there is too little.
  // Given when the call began, a product leaves its larger factor on the card for others, or takes it from there.
  static std::optional<TiledCall> fit(const Call& call, Engine& engine, std::span<DeviceBudget> budgets,
                                      std::optional<Moment> begun = {});

  // On the device that needs the most.
  [[nodiscard]] Index memory_bytes() const;

  // Works from `offset` bytes into each device's memory. `committed` has a place for each budget.
  void run(Run& run, std::span<Committed> committed, Index offset = 0) const;

  // After a run that did not end. Allocates nothing.
  void finish_on_cpu(const CpuBlas& blas, std::span<const Committed> committed) const;

 private:
  struct Part {
    std::size_t device;
    Share share;
    Layout layout;
  };

  static std::optional<Part> fit_part(const Call& call, const Rect& region, Engine& engine, std::size_t device,
                                      DeviceBudget& budget, bool may_hold);

  std::vector<Part> parts_;
  Moment begun_{};
};

}  // namespace liftblas
