// Hosts and cards for the router, described by their facts.
#pragma once

#include "blas/level3.hpp"
#include "cuda/card_rates.hpp"

namespace liftblas {

inline Host host_of(Processor processor, CpuBlasKind kind = CpuBlasKind::other) {
  return describe_host(processor, {.kind = kind}, processor.threads);
}

inline Card card_of(int capability, int multiprocessors, int fp64_ratio, std::uint64_t gigabytes, Link link,
                    liftblas_math math = LIFTBLAS_MATH_STRICT, int clock_khz = 1'800'000,
                    double memory_rate = 3.35e12) {
  return describe_card({.memory_bytes = gigabytes << 30,
                        .compute_capability = capability,
                        .multiprocessors = multiprocessors,
                        .clock_khz = clock_khz,
                        .fp64_ratio = fp64_ratio,
                        .memory_rate = memory_rate},
                       link, math);
}

}  // namespace liftblas
