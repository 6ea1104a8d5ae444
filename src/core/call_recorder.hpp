// Enters a process's calls in its own totals, and in the ledger if there is one. Entering a call takes no lock and
// allocates nothing.
#pragma once

#include <pthread.h>

#include <atomic>

#include "core/ledger.hpp"
#include "gpu/gpu.hpp"

namespace liftblas {

class CallRecorder {
 public:
  // A call that has begun. It must lie on that call's stack.
  struct OpenCall {
    Ledger::Entry* entry = nullptr;  // null if it is not entered
    bool is_nested = false;
    double began = 0;
    std::uintptr_t nested_nanoseconds_before = 0;
  };

  // To the ledger that the environment names, for good.
  void attach(const Gpu& gpu);
  [[nodiscard]] bool is_attached() const { return ledger_ != nullptr; }
  [[nodiscard]] bool counts_small_calls() const { return is_attached() && ledger_.load()->counts_small_calls; }

  void begin(OpenCall& call, const Operation& operation, const Host& host, liftblas_gpu_mode mode);
  void end(const OpenCall& call, const Operation& operation, const Decision& decision, const Gpu& gpu);

  // `seconds` is 0 unless calls are timed.
  void add_to_totals(const Operation& operation, Reason reason, double seconds);
  [[nodiscard]] const Ledger::Totals& totals() const { return totals_; }
  void after_fork_in_child();

  // For a routine that is never offloaded.
  void begin_watched(OpenCall& call, std::string_view routine, std::string_view shape);
  void end_watched(const OpenCall& call);

 private:
  void start_clock(OpenCall& call) const;
  // Its seconds, less those of the GPU calls that the CPU's LAPACK has made for it.
  [[nodiscard]] double stop_clock(const OpenCall& call) const;
  [[nodiscard]] bool is_inside_a_call(const OpenCall& call) const;
  void note_gpu(const Gpu& gpu);

  Ledger::Totals totals_{};
  std::atomic<Ledger*> ledger_{nullptr};
  std::atomic<const char*> noted_gpu_text_{nullptr};
  // For each thread: its outermost open call, and the time of all its nested GPU calls.
  pthread_key_t outermost_{};
  pthread_key_t nested_nanoseconds_{};
};

}  // namespace liftblas
