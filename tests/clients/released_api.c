/* The C API as it was released. A program that was built then has these numbers in it. */
#include <assert.h>
#include <cblas.h>
#include <liftblas.h>
#include <stddef.h>
#include <stdio.h>
#include <string.h>

static_assert(LIFTBLAS_NOT_STARTED == 0 && LIFTBLAS_READY == 1 && LIFTBLAS_UNAVAILABLE == 2, "states");
static_assert(LIFTBLAS_GPU_AUTO == 0 && LIFTBLAS_GPU_EAGER == 1 && LIFTBLAS_GPU_ALWAYS == 2 && LIFTBLAS_GPU_OFF == 3,
              "modes");
static_assert(offsetof(liftblas_counters, gpu_calls) == 0 && offsetof(liftblas_counters, cpu_calls) == 8 &&
                  offsetof(liftblas_counters, gpu_flops) == 16 && offsetof(liftblas_counters, cpu_flops) == 24 &&
                  offsetof(liftblas_counters, device_bytes) == 32,
              "counters");

enum { order = 64 };
static double a[order * order], c[order * order];

void dgemm_(const char*, const char*, const CBLAS_INT*, const CBLAS_INT*, const CBLAS_INT*, const double*,
            const double*, const CBLAS_INT*, const double*, const CBLAS_INT*, const double*, double*, const CBLAS_INT*);

static void multiply_twice(void) {
  const CBLAS_INT n = order;
  const double one = 1;
  cblas_dgemm(CblasRowMajor, CblasNoTrans, CblasTrans, n, n, n, 1, a, n, a, n, 0, c, n);
  dgemm_("N", "N", &n, &n, &n, &one, a, &n, a, &n, &one, c, &n);
  for (int i = 0; i < order * order; ++i) assert(c[i] == 8 * order);
}

int main(void) {
  for (int i = 0; i < order * order; ++i) a[i] = 2;
  assert(liftblas_status() == LIFTBLAS_NOT_STARTED && liftblas_get_gpu_mode() == LIFTBLAS_GPU_AUTO);
  assert(liftblas_set_gpu_mode((liftblas_gpu_mode)99) == -1 && liftblas_set_gpu_mode(LIFTBLAS_GPU_ALWAYS) == 0);
  assert(liftblas_start_gpu() == LIFTBLAS_READY && strlen(liftblas_status_reason()) > 0);
  multiply_twice();
  assert(liftblas_set_gpu_mode(LIFTBLAS_GPU_OFF) == 0 && liftblas_get_gpu_mode() == LIFTBLAS_GPU_OFF);
  multiply_twice();
  multiply_twice();

  struct {
    liftblas_counters counters;
    long beyond;
  } read = {.beyond = 7};
  liftblas_get_counters(&read.counters, sizeof read.counters);
  assert(read.counters.gpu_calls == 2 && read.counters.gpu_flops == 4.0 * order * order * order);
  assert(read.counters.cpu_calls == 4 && read.counters.cpu_flops == 8.0 * order * order * order);
  assert(read.counters.device_bytes > 0 && read.beyond == 7);
  liftblas_release_gpu_memory();
  liftblas_get_counters(&read.counters, sizeof read.counters);
  assert(read.counters.device_bytes == 0);
  puts(liftblas_version());
}
