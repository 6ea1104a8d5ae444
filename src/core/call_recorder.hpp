// Enters a process's calls in the ledger. Only an entry's first GPU call takes a lock, the loader's.
#pragma once

#include <pthread.h>

#include <atomic>

#include "blas/cpu_blas.hpp"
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
    std::uint64_t source_line = 0;
  };

  // To the ledger that the environment names, for good. Null if there is none.
  static CallRecorder* attach();
  static CallRecorder* if_attached() { return attached_.load(std::memory_order_acquire); }
  static void after_fork_in_child();

  [[nodiscard]] Ledger& ledger() const { return ledger_; }
  void note_gpu(const Gpu& gpu);

  // `is_held_back` as in the ledger.
  void begin(OpenCall& call, const Operation& operation, const Host& host, liftblas_gpu_mode mode, bool is_held_back);
  void end(const OpenCall& call, const Operation& operation, const Decision& decision);
  // Before the CPU begins anew on a call that the GPU gave up.
  static void note_failed_attempt(const OpenCall& call);
  // For a call that the GPU took. `function` is the Fortran routine that the CPU would have run, or null.
  void note_cpu_side(Ledger::Entry& entry, const CpuBlas& blas, const void* function);

  // Makes a call of a routine that is never offloaded. `shape` may be empty.
  void time_watched(std::string_view routine, std::string_view shape, FunctionRef<void()> call);

 private:
  explicit CallRecorder(Ledger& ledger) : ledger_(ledger) {}

  Ledger::Entry* entry_for(const Operation& operation, const Host& host, bool is_held_back);
  Ledger::Code code_at(const void* function);
  void start_clock(OpenCall& call) const;
  // Enters the call, and returns its seconds.
  double stop_clock(const OpenCall& call, std::string_view routine, bool took_gpu, double flops) const;
  [[nodiscard]] bool is_inside_a_call(const OpenCall& call) const;
  [[nodiscard]] Ledger::Track& own_track() const;

  static inline std::atomic<CallRecorder*> attached_{nullptr};

  Ledger& ledger_;
  std::atomic<const char*> noted_gpu_text_{nullptr};
  // For each thread: its outermost open call, the time of all its nested GPU calls, and its track.
  pthread_key_t outermost_{};
  pthread_key_t nested_nanoseconds_{};
  pthread_key_t track_{};
};

}  // namespace liftblas
