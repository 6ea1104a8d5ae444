// What a report is made from. All of a program's processes map it and add to it as they go, so it is whole however
// they end.
#pragma once

#include "core/ledger_file.hpp"
#include "core/tally.hpp"
#include "cuda/known_cards.hpp"
#include "device/error.hpp"
#include "router/router.hpp"

namespace liftblas {

struct Ledger {
  // Which calls of its routine an entry stands for.
  enum class Scope : std::uint8_t { any_shape, one_shape, similar_shapes };

  // A library of the program's.
  struct File {
    std::uint64_t key;
    std::array<char, 1024> path;
  };

  // Where a function lies, so that another process can call it.
  struct Code {
    std::uint64_t file;  // its key; 0 if it is not known
    std::uint64_t offset;
  };

  struct Entry : RoutineTally {
    Scope scope;
    bool is_watched;
    // The program has turned the GPU off for these calls.
    bool is_held_back;
    Reason cpu_reason;  // the latest
    // Calls that have not returned, and when the first and the latest of all began.
    std::int32_t running;
    double first_began;
    double began;
    // On the GPU, of calls that count as the CPU's.
    double seconds_in_failed_attempts;

    // The rest is of its first call.
    std::array<char, 72> shape;  // as in the log
    double flops;
    double cpu_estimate;
    Host host;
    // 0 where it would stay on the CPU.
    std::array<float, known_cards.size()> seconds_on_known_cards;
    // Likewise with its largest input kept: by its hash, and by tracking. And the calls whose route counted on that.
    std::array<std::array<float, known_cards.size()>, 2> seconds_if_kept;
    std::array<std::int64_t, 2> counted_on;

    // Once a call has run on the GPU: what it would have run on the CPU, and that library's dgemm.
    Code on_cpu;
    Code blas;
    bool is_ilp64;
  };

  // The calls of one thread, and then of the thread that takes its place.
  struct Track {
    std::int32_t thread;  // 0 while it is free
    double first_began;
    double last_ended;
    double seconds;
  };

  // The calls that found an input on the card.
  struct Kept {
    std::int64_t calls;
    std::int64_t tracked_calls;
    std::int64_t bytes;
  };

  struct SourceLine : RoutineTally {
    std::uint64_t mark;
  };

  LedgerHead head;
  Kept kept;
  std::array<char, 128> why_untracked;
  bool has_caller;
  bool has_started_gpu;
  GpuFault gpu_fault;
  std::array<char, 512> gpu_text;  // the card, or why there is none
  std::array<Tally, reason_count> by_reason;
  std::array<Track, 1024> tracks;
  std::array<File, 32> files;
  std::uint32_t shape_count;
  // Hash tables. A call that is small, or finds no room for its shape, counts under its routine.
  std::array<Entry, 4096> by_shape;
  std::array<Entry, 1024> by_routine;
  std::array<SourceLine, 2048> by_line;
};

static_assert(sizeof(Ledger) <= ledger_bytes);

}  // namespace liftblas
