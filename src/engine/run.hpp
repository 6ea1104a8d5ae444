// One job's use of the engine. It knows no routine: a plan opens pipelines, adds steps to them, and has them worked
// off.
#pragma once

#include <memory>
#include <string>
#include <vector>

#include "engine/engine.hpp"
#include "engine/pipeline.hpp"
#include "engine/prefault.hpp"

namespace liftblas {

class Keeper;

struct RunOptions {
  int threads = 1;  // the worker included
  liftblas_math math = LIFTBLAS_MATH_STRICT;
  bool keeps_times = false;
  bool has_waiters = false;  // other callers want the card too
  // Has the waiting caller run it. Its signals wait meanwhile, and its BLAS and LAPACK calls stay on the CPU.
  std::function<void(FunctionRef<void()>)> on_callers_thread;
  // Likewise for code of the program's own, which runs as a signal handler would. The job may be cancelled meanwhile,
  // so the function must own all that it uses.
  std::function<void(std::function<void()>)> call_back;
  Keeper* keeper = nullptr;
};

// Failures are thrown as DeviceError or std::bad_alloc, and a closed access as Cancelled. Once it is destroyed, no
// thread touches the caller's memory for it.
class Run {
 public:
  Run(Engine& engine, Access& access, const RunOptions& options);
  ~Run();
  Run(const Run&) = delete;
  Run& operator=(const Run&) = delete;

  [[nodiscard]] Engine& engine() const { return engine_; }
  [[nodiscard]] Access& access() const { return access_; }
  [[nodiscard]] const RunOptions& options() const { return options_; }

  Pipeline& open(std::size_t device, Volume volume, Committed* committed = nullptr);
  // Drops their steps that have not begun, and waits for the others.
  void abandon_pipelines();
  [[nodiscard]] Index uploaded_bytes() const;
  // For a matrix that is written without being read, so that its pages may never have been touched.
  void prefault(const HostMatrix& matrix, Extent extent, bool goes_backward);

  // Works until every pipeline is idle, and `feed`, which may add steps, has none left and so returns false.
  void finish(FunctionRef<bool()> feed);
  void finish();

  // Waits until the access is open, and enters it.
  void enter_access();
  // For work on the caller's memory, in pieces of a few milliseconds that may run at the same time.
  void for_each(std::size_t pieces, FunctionRef<void(std::size_t)> piece);

  // Where the time went, if it kept times.
  [[nodiscard]] std::string timeline() const;

 private:
  void check_access();

  Engine& engine_;
  Access& access_;
  RunOptions options_;
  double started_ = now();
  Prefault prefault_;
  Index abandoned_bytes_ = 0;
  std::vector<std::unique_ptr<Pipeline>> pipelines_;
};

}  // namespace liftblas
