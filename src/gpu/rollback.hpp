// What an operation that commits once owes its caller: a way back to its inputs until all is written, and then its
// small results. The worker changes it only from inside the access, so a caller who has closed that finds it whole.
#pragma once

#include <atomic>
#include <deque>
#include <optional>
#include <vector>

#include "engine/run.hpp"

namespace liftblas {

class Rollback {
 public:
  // On the worker.

  // Starts a copy of `input`, which idle copy threads make while the card computes. It is whole after begin().
  HostBlock keep(Run& run, const HostBlock& input);
  void copy_meanwhile(Run& run);
  // To be written by the caller's thread.
  void defer(void* place, const void* value, std::size_t bytes);
  // From here on the caller's memory may be written.
  void begin(Run& run);
  // A factorisation needs no copy, since the CPU can go on after any column. All else must be written or deferred by
  // now. Slices of whole columns note themselves in progress(). Where a column is longer than a slice, those that are
  // about to be written are saved first.
  void begin_columns(Run& run, const HostBlock& output);
  void save_columns(Run& run, Range cols);
  [[nodiscard]] Committed* progress() { return &progress_; }
  void end(Run& run);
  // However the run ends.
  void leave(Run& run);

  // On the caller's thread.

  [[nodiscard]] bool has_ended() const { return stage_ == ended; }
  void write_deferred() const;
  void restore_inputs() const;
  // After begin_columns(): how many are whole. The others are as they were.
  [[nodiscard]] Index restore_columns() const;

 private:
  enum Stage : std::uint8_t { untouched, writing, ended };

  struct Copy final : Task {
    Copy(Access& access, const HostBlock& input, HostBuffer buffer);
    void run(std::size_t piece) const noexcept override;
    void make(std::size_t piece) const;

    Access& access;
    HostBlock input;
    HostBuffer buffer;
    HostBlock copy;
    Index rows_a_piece;
    Index cols_a_piece;
    mutable std::vector<std::atomic<bool>> is_made;
    bool is_offered = false;
  };

  struct Deferred {
    void* place;
    std::vector<std::byte> value;
  };

  void enter_stage(Run& run, Stage stage);
  [[nodiscard]] HostMatrix saved_from(Index col) const;

  std::deque<Copy> copies_;
  std::vector<Deferred> deferred_;
  std::atomic<Stage> stage_{untouched};
  Committed progress_;
  HostBlock by_columns_{};
  HostBuffer of_saved_;
  std::optional<Range> saved_cols_;
};

}  // namespace liftblas
