// What a report is made from. All of a program's processes map it and add to it as they go, so it is whole however
// they end.
#pragma once

#include "core/ledger_file.hpp"
#include "cuda/known_cards.hpp"
#include "device/error.hpp"
#include "router/router.hpp"

namespace liftblas {

struct Ledger {
  struct Tally {
    std::int64_t calls;
    double seconds;
    double flops;
    // By the estimate for the other side: what the GPU has saved, or would have.
    double gain;
  };

  struct Counts {
    std::uint64_t key;  // 0 while it is free
    std::array<char, 8> routine;
    Tally gpu;
    Tally cpu;
  };

  // Each process also keeps this part for itself: for the counters of the C API, and LIFTBLAS_LOG=summary.
  struct Totals {
    std::array<Tally, reason_count> by_reason;
    std::array<Counts, 512> by_routine;
  };

  struct Entry {
    std::uint64_t key;  // 0 while it is free
    std::array<char, 8> routine;
    Tally gpu;
    Tally cpu;
    std::array<char, 72> shape;  // as in the log
    bool is_watched;
    Reason cpu_reason;  // the latest
    // Calls that have not returned, and when the latest began.
    std::int32_t running;
    double began;
    // The estimate for one call; 0 where it would stay on the CPU.
    std::array<float, known_cards.size()> seconds_on_known_cards;
  };

  LedgerSignature signature;
  // That slows them, so it is only for a report that was asked for ahead.
  bool counts_small_calls;
  bool has_caller;
  bool has_started_gpu;
  GpuFault gpu_fault;
  std::array<char, 512> gpu_text;  // the card, or why there is none
  std::array<Tally, reason_count> by_reason;
  // Hash tables. A call that is small, or finds no room for its shape, counts under its routine.
  std::array<Entry, 4096> by_shape;
  std::array<Entry, 512> by_routine;
};

static_assert(sizeof(Ledger) <= ledger_bytes);

}  // namespace liftblas
