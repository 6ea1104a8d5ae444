// A level-3 call, cut up for some cards.
#pragma once

#include <optional>
#include <span>
#include <vector>

#include "blas/cpu_blas.hpp"
#include "blas/planner/placement.hpp"
#include "gpu/keeping/keeper.hpp"

namespace liftblas {

// On the card.
Index held_bytes(const Call& call, Operand operand);

class TiledCall {
 public:
  // What it has of the cards' memory. This is the worker's, and must not outlive the run.
  struct Memory {
    std::vector<DeviceBuffer> rings;  // of each part
    // A held operand without an entry gets a new one, which is not filled.
    OperandSet held{};
    ByOperand<std::optional<Store::Entry>> entries;
    OperandSet is_filled{};
    bool is_one_block = false;
  };

  // Shares a call that has work among the engine's first devices by their speed, and takes their memory. A budget
  // is lowered where its card is short of it, and then nothing is held. Fails if there is too little. Only a call on
  // one card may hold operands.
  static std::optional<TiledCall> fit(const Call& call, Engine& engine, std::span<DeviceBudget> budgets,
                                      Memory& memory);

  // On the device that needs the most.
  [[nodiscard]] Index memory_bytes() const;

  // `committed` has a place for each budget. The card begins while `doubted`, which are among the filled operands, are
  // being compared. If one differs, this fails, with nothing committed and nothing left in the queues.
  bool run(Run& run, Memory& memory, std::span<Committed> committed, std::span<Candidate> doubted = {}) const;

  // After a run that did not end. Allocates nothing.
  void finish_on_cpu(const CpuBlas& blas, std::span<const Committed> committed) const;

 private:
  struct Part {
    std::size_t device;
    Share share;
    Layout layout;
  };

  static std::optional<Part> fit_part(const Call& call, const Rect& region, Engine& engine, std::size_t device,
                                      DeviceBudget& budget, Memory& memory);

  std::vector<Part> parts_;
};

}  // namespace liftblas
