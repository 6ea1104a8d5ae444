#include <algorithm>
#include <cstring>

#include "front/core_link.hpp"

using liftblas::front::core;

const char* liftblas_version() { return LIFTBLAS_VERSION; }

liftblas_state liftblas_status() { return core().status(); }

const char* liftblas_status_reason() { return core().status_reason(); }

void liftblas_get_counters(liftblas_counters* counters, size_t size) {
  if (counters == nullptr) return;
  const liftblas_counters known = core().counters();
  std::memset(counters, 0, size);
  std::memcpy(counters, &known, std::min(size, sizeof known));
}

liftblas_gpu_mode liftblas_get_gpu_mode() { return core().gpu_mode(); }

int liftblas_set_gpu_mode(liftblas_gpu_mode mode) {
  if (static_cast<unsigned>(mode) > LIFTBLAS_GPU_OFF) return -1;
  core().set_gpu_mode(mode);
  return 0;
}

liftblas_state liftblas_start_gpu() { return core().start_gpu(); }

void liftblas_release_gpu_memory() { core().release_gpu_memory(); }
