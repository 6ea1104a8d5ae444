// A call of any routine with its data, to be timed through liftblas and in the CPU library.
#pragma once

#include "bench/harness.hpp"
#include "lapack/sample.hpp"
#include "workload/lapack_library.hpp"

namespace liftblas::bench {

class Trial {
 public:
  // Starts the GPU, or throws.
  Trial();

  // Such as "dgemm 4096 TN", "dgesv 8192" or "dgesdd 4096 S half-rank". A LAPACK call may end with general or
  // half-rank.
  void set(const std::string& text);
  // One of these is null.
  [[nodiscard]] const Call* product() const { return sample_ ? nullptr : &workload_.call(); }
  [[nodiscard]] const lapack::Sample* sample() const { return sample_ ? &*sample_ : nullptr; }

  // The seconds of one call in that mode. With the GPU off it is the CPU library's own routine.
  double time(liftblas_gpu_mode mode, int batch = 1);
  // Whether the latest went to the GPU itself, and not just products inside the CPU's LAPACK.
  [[nodiscard]] bool took_gpu() const { return took_gpu_; }
  // The warm time in the mode `always`; nothing unless every run went to the GPU. Throws for a wrong product.
  std::optional<double> time_on_gpu();
  // Of a product. Throws unless its result is right.
  double time_checked(const CpuBlas& blas, const std::string& peer);
  // Gives a LAPACK call its inputs again.
  void restore();

 private:
  CpuBlas our_blas_ = linked_blas();
  LapackLibrary our_lapack_;
  CopyPool pool_;
  Workload workload_{cpu_library().blas};
  std::optional<lapack::Sample> sample_;
  bool took_gpu_ = false;
};

// At least one sample after a first that is dropped, and up to five while they are quick.
double warm_median(FunctionRef<double()> seconds);

}  // namespace liftblas::bench
