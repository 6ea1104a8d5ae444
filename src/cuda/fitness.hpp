// Which cuBLAS suits which card and driver, by NVIDIA's release notes. Free of CUDA's headers.
#pragma once

namespace liftblas {

constexpr int oldest_capability_for(int cuda_major) { return cuda_major >= 13 ? 75 : cuda_major == 12 ? 50 : 35; }

// `cublas` is 120405 for 12.4.5.
constexpr bool cublas_suits(int cublas, int compute_capability) {
  // An older one would compile its kernels in the first call, or fail there.
  if (compute_capability >= 100) return cublas >= 120800;
  // On some Hopper cards, and under MIG, an older one ends the program with SIGFPE.
  if (compute_capability >= 90) return cublas >= 120405;
  return compute_capability >= oldest_capability_for(cublas / 10000);
}

// Whether emulated double precision is the faster on a card whose single precision is so many times as fast as its own.
constexpr bool gains_by_emulation(int fp64_ratio) { return fp64_ratio >= 16; }

}  // namespace liftblas
