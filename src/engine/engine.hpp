// Runs plans on a set of devices. One thread at a time uses it, and only that thread talks to the devices.
#pragma once

#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "engine/copy_pool.hpp"
#include "engine/device.hpp"
#include "engine/pipeline.hpp"
#include "engine/prefault.hpp"
#include "planner/planner.hpp"
#include "system/function_ref.hpp"

namespace liftblas {

// A planned call and how far it has got. It belongs to the caller, and is all that the CPU needs to take over.
struct Job {
  Call call;
  Plan plan;
  std::vector<Progress> progress;  // by share
  std::uint64_t number = 0;
};

struct RunOptions {
  int threads = 1;  // the caller included
  liftblas_math math = LIFTBLAS_MATH_STRICT;
  // A device that finishes nothing for this many seconds is lost.
  double patience = 30;
  bool keeps_times = false;
};

// Failures are thrown as DeviceError or std::bad_alloc. After one, abandon() must come first.
class Engine {
 public:
  // Shared among the devices, so that pinned memory does not grow with their number.
  static constexpr Index default_slot_bytes = Index{4} << 20;

  Engine(const liftblas_device_table& module, std::span<const int> ordinals, Index slot_bytes = default_slot_bytes);

  // Plans for the first devices, one for each budget, and reserves their memory: a budget is lowered where
  // its card is short of it. Fails if there is too little.
  std::optional<Job> prepare(const Call& call, std::vector<DeviceBudget>& budgets);

  void set_threads(int threads);
  void start(const Job& job, const RunOptions& options);
  [[nodiscard]] bool is_running(const Job& job) const { return job.number == running_; }

  // Works on the started job until it is done (true) or `should_pause`, asked every few milliseconds, says so.
  // However it ends, the job's progress is exact and no thread touches the caller's memory any longer.
  bool run(Job& job, FunctionRef<bool()> should_pause);

  // Forgets a started job that was not finished, if any, without touching it. Throws if a device cannot go on.
  void abandon();

  [[nodiscard]] Index reserved_bytes() const;
  // Takes that much on each device ahead of need.
  void reserve_memory(Index bytes);
  void release_memory();
  // On the device that has the least.
  [[nodiscard]] Index free_bytes() const;

  CopyPool& pool() { return pool_; }
  // Of the latest job, if it kept times.
  [[nodiscard]] const std::string& timeline() const { return timeline_; }

 private:
  bool reserve(const Plan& plan, std::vector<DeviceBudget>& budgets);
  bool pump(FunctionRef<bool()> should_pause);
  void settle(Job& job);

  std::vector<std::unique_ptr<Device>> devices_;
  CopyPool pool_;
  Prefault prefault_;
  std::vector<std::unique_ptr<Pipeline>> pipelines_;
  RunOptions options_;
  std::uint64_t jobs_ = 0;
  std::uint64_t running_ = 0;  // the number of a job that may have left work in the queues
  double started_ = 0;
  std::string timeline_;
};

}  // namespace liftblas
