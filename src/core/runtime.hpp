// All that the core knows of the process. Made at the first call and never destroyed, so that it serves atexit
// handlers and destructors too.
#pragma once

#include <atomic>

#include "blas/cpu_blas.hpp"
#include "core/summary.hpp"
#include "gpu/offload.hpp"

namespace liftblas {

class Runtime {
 public:
  // Reads the settings at the first use. Null while that cannot be done, for lack of memory or file descriptors.
  static Runtime* if_possible();
  static Runtime* if_made() { return published_.load(std::memory_order_acquire); }

  static void start_server_ahead();
  static void after_fork_in_child();

  // Completes a call on one side or the other, and counts and logs it. `on_cpu` calls `cpu`, and `cpu_function` is that
  // routine under its Fortran name, or null.
  // `own_way` takes the place of offload().
  void serve(const Operation& operation, const CpuBlas& cpu, const void* cpu_function, const void* caller,
             FunctionRef<void(const Decision&)> on_cpu, std::optional<FunctionRef<decltype(offload)>> own_way = {});
  // False while every call is to be logged or offloaded. Otherwise tiny ones go to the CPU unannounced.
  static inline std::atomic<bool> skips_tiny_calls{false};

  [[nodiscard]] const Settings& settings() const { return settings_; }
  [[nodiscard]] const Processor& processor() const { return processor_; }
  [[nodiscard]] bool has_other_ranks() const { return is_in_mpi_job_; }
  [[nodiscard]] liftblas_gpu_mode mode() const;
  static void set_mode(liftblas_gpu_mode mode);
  // A forked child gets one of its own.
  [[nodiscard]] Gpu& gpu() const;
  [[nodiscard]] liftblas_counters counters() const;
  void log_summary() const;
  void attach_ledger();

 private:
  Runtime(Settings settings, const GpuOptions& options);
  static Runtime& make();
  void insist_on_gpu();
  void apply_mode() const;
  void log_call(const Operation& operation, const Decision& decision, double seconds) const;

  static inline std::atomic<Runtime*> published_{nullptr};
  // From the C API; -1 leaves it to the settings.
  static inline std::atomic<int> chosen_mode_{-1};

  Settings settings_;
  Processor processor_;
  bool is_in_mpi_job_ = is_in_mpi_job();
  std::atomic<double> savings_passed_up_{0};
  CallTotals totals_;
  Gpu first_gpu_;
  mutable std::atomic<Gpu*> gpu_{&first_gpu_};
};

}  // namespace liftblas
