// The two LAPACKs that are compared, and what the router expects of them.
#pragma once

#include "bench/lapack_operands.hpp"
#include "gpu/cards.hpp"
#include "workload/lapack_library.hpp"

namespace liftblas::bench {

// Starts the GPU, or throws.
class LapackSides {
 public:
  LapackSides();

  // One run of the CPU BLAS's own routine, with the GPU off, since its inner calls may come to liftblas.
  [[nodiscard]] static double cpu_seconds(LapackOperands& operands);
  // One run in the mode `eager`.
  [[nodiscard]] LapackLibrary::Timed routed(LapackOperands& operands) const;
  // The warm time in the mode `always`; nothing unless every run went to the GPU.
  [[nodiscard]] std::optional<double> forced_seconds(LapackOperands& operands) const;

  [[nodiscard]] double cpu_estimate(const lapack::LapackCall& call) const { return call.cpu_seconds(host_); }
  // 0 if the call does not fit.
  [[nodiscard]] double gpu_estimate(const lapack::LapackCall& call) const {
    return call.gpu_seconds({host_, cards_.rates}, 1).value_or(0);
  }

 private:
  LapackLibrary ours_;
  Host host_;
  Cards cards_;
};

}  // namespace liftblas::bench
