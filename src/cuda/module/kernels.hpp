// Our own kernels in one card's context, which must be current.
#pragma once

#include <mutex>
#include <string_view>

#include "cuda/module/driver.hpp"
#include "cuda/module/result.hpp"
#include "device/steps.hpp"

namespace liftblas::cuda {

// A block of threads for each; see Tile in kernel_terms.cuh.
inline Index tiles_of(const steps::Matrix& a) { return ceil_div(a.rows, 32) * ceil_div(a.cols, 32); }

class Kernels {
 public:
  Kernels(const Driver& driver, int ordinal) : driver_(driver), ordinal_(ordinal) {}

  // The first one loads them. `arguments` points to each of the kernel's.
  Result launch(std::string_view name, Type type, Index blocks, cudaStream_t queue, void** arguments);

 private:
  Result load();

  const Driver& driver_;
  int ordinal_;
  std::mutex mutex_;
  // It ends with the context.
  CUmodule module_ = nullptr;
};

}  // namespace liftblas::cuda
