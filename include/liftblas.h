/* The C API of liftblas, which its BLAS, its LAPACK and its guest all export. No program needs it; every function may
 * be called from any thread. */
#ifndef LIFTBLAS_H
#define LIFTBLAS_H

#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif
#pragma GCC visibility push(default)

/* The values of LIFTBLAS_GPU. */
typedef enum liftblas_gpu_mode {
  LIFTBLAS_GPU_AUTO,
  LIFTBLAS_GPU_EAGER,
  LIFTBLAS_GPU_ALWAYS,
  LIFTBLAS_GPU_OFF
} liftblas_gpu_mode;

typedef enum liftblas_state { LIFTBLAS_NOT_STARTED, LIFTBLAS_READY, LIFTBLAS_UNAVAILABLE } liftblas_state;

/* The calls so far of the BLAS and LAPACK routines that can go to the GPU. Tiny ones, under about 48 x 48 x 48 or for
 * LAPACK 128 x 128, are counted only while LIFTBLAS_LOG is on. */
typedef struct liftblas_counters {
  uint64_t gpu_calls;
  uint64_t cpu_calls;
  double gpu_flops;
  double cpu_flops;
  uint64_t device_bytes; /* working memory held on the cards at this moment */
} liftblas_counters;

/* Such as "0.2.0". */
const char* liftblas_version(void);

/* Neither of these starts the GPU. The text names the card, or says why there is none; copy it to keep it. */
liftblas_state liftblas_status(void);
const char* liftblas_status_reason(void);

/* `size` is sizeof *counters, so that later releases can add fields. */
void liftblas_get_counters(liftblas_counters* counters, size_t size);

/* For the whole process. Setting returns 0, or -1 for an unknown mode. */
liftblas_gpu_mode liftblas_get_gpu_mode(void);
int liftblas_set_gpu_mode(liftblas_gpu_mode mode);

/* Pays for starting the GPU now, so that no later call has to; only cuSOLVER still waits for the first LAPACK call.
 * Does nothing in the mode "off". */
liftblas_state liftblas_start_gpu(void);

/* Leaves the cards, on which nothing of ours then stays unless other processes of the job use them. The next GPU call
 * may have to start them again. */
void liftblas_release_gpu_memory(void);

#pragma GCC visibility pop
#ifdef __cplusplus
}
#endif

#endif
