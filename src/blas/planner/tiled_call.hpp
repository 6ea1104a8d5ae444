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
  // What it has of the cards' memory. This is the worker's, and must not outlive the run.
  struct Memory {
    std::vector<DeviceBuffer> rings;  // of each part
    std::optional<Store::Entry> held;
    bool is_held_filled = false;
  };

  // Shares a call that has work among the engine's first devices by their speed, and takes their memory. A budget
  // is lowered where its card is short of it. Fails if there is too little.
  // Given when the call began, a product leaves its larger factor on the card for others, or takes it from there.
  static std::optional<TiledCall> fit(const Call& call, Engine& engine, std::span<DeviceBudget> budgets, Memory& memory,
                                      std::optional<Moment> begun = {});

  // On the device that needs the most.
  [[nodiscard]] Index memory_bytes() const;

  // `committed` has a place for each budget.
  void run(Run& run, Memory& memory, std::span<Committed> committed) const;

  // After a run that did not end. Allocates nothing.
  void finish_on_cpu(const CpuBlas& blas, std::span<const Committed> committed) const;

 private:
  struct Part {
    std::size_t device;
    Share share;
    Layout layout;
  };

  static std::optional<Part> fit_part(const Call& call, const Rect& region, Engine& engine, std::size_t device,
                                      DeviceBudget& budget, Memory& memory, std::optional<Moment> begun);

  std::vector<Part> parts_;
};

}  // namespace liftblas
