// All that the core knows of the process. Made at the first call and never destroyed, so that it serves atexit
// handlers and destructors too.
#pragma once

#include <atomic>

#include "core/api.hpp"
#include "core/statistics.hpp"
#include "gpu/gpu.hpp"

namespace liftblas {

class Runtime {
 public:
  // After the first get().
  static Runtime& instance() { return *published_.load(std::memory_order_acquire); }
  static Runtime& get();
  static Runtime* if_made() { return published_; }

  // As in CoreApi.
  bool begin(const Call& call, const CpuBlas& blas, Ticket& ticket);
  void end(const Call& call, const Ticket& ticket);
  static inline std::atomic<Index> tiny_limit{0};

  [[nodiscard]] const Settings& settings() const { return gpu_.options().settings; }
  [[nodiscard]] liftblas_gpu_mode mode() const { return mode_; }
  void set_mode(liftblas_gpu_mode mode);
  [[nodiscard]] Gpu& gpu() { return gpu_; }
  [[nodiscard]] liftblas_counters counters() const;
  void log_summary() const;

 private:
  explicit Runtime(const GpuOptions& options);
  void log_call(const Call& call, const Ticket& ticket, double seconds) const;

  static inline std::atomic<Runtime*> published_{nullptr};

  Processor processor_;
  std::atomic<liftblas_gpu_mode> mode_;
  std::atomic<double> savings_passed_up_{0};
  Statistics statistics_;
  Gpu gpu_;
};

}  // namespace liftblas
