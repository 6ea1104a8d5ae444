// Matrices in ordinary memory on which one call can be repeated, timed and checked.
#pragma once

#include <array>
#include <functional>
#include <memory>
#include <optional>
#include <vector>

#include "blas/cpu_blas.hpp"
#include "blas/shape.hpp"
#include "device/table.hpp"
#include "engine/copy_pool.hpp"
#include "system/function_ref.hpp"

namespace liftblas {

class Workload {
 public:
  using Runner = std::function<void(const Call&)>;

  // `threads` fill and check the matrices; 0 means all that there are.
  explicit Workload(const CpuBlas& referee, int threads = 0);

  // Gives `shape` its operands. Their memory is kept for the next.
  const Call& set(const Call& shape);
  [[nodiscard]] const Call& call() const { return call_; }

  // Runs the call once, and tests its result with a random vector. A doubtful one goes to the referee.
  bool run_checked(const Runner& run, liftblas_math math);

 private:
  struct Buffer {
    std::unique_ptr<std::byte[]> bytes;  // NOLINT(modernize-avoid-c-arrays): a vector would clear it
    Index size = 0;
  };

  void* fill(Operand operand, double scale);

  const CpuBlas& referee_;
  Call call_;
  std::array<Buffer, 3> buffers_;
  std::unique_ptr<CopyPool> pool_;
  std::uint64_t seed_ = 0;
};

// The seconds that one call takes, from a batch of them if it is short.
double time_call(const CpuBlas& blas, const Call& call, int batch = 1);

// The median of at least `least` samples, and of more while they take less than `seconds` together.
double median_time(const CpuBlas& blas, const Call& call, int least, double seconds);

// The time that a router can rely on, from several samples of `time`; none if one is under `shortest` seconds.
// Other programs only add time, so this is the least on the CPU, where that is the safe side, and the median on the
// GPU.
std::optional<double> time_to_route_by(FunctionRef<double()> time, bool on_gpu, double shortest);

double median(std::vector<double> values);

}  // namespace liftblas
