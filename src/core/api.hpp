// What the core offers the fronts. A process may hold fronts of several releases, so this table and the types in it
// grow only at their ends.
#pragma once

#include <atomic>
#include <cstddef>
#include <cstdint>

#include "blas/cpu_blas.hpp"
#include "liftblas.h"

namespace liftblas {

// What the core notes about a call while a front runs it on the CPU.
struct Ticket {
  double started = 0;  // 0 unless calls are logged
  double cpu_seconds = 0;
  double gpu_seconds = 0;
  std::uint8_t reason = 0;
};

// How a wheel's OpenBLAS decorates its names: scipy_dgemm_64_, scipy_cblas_dgemm64_.
struct NameScheme {
  const char* prefix;
  const char* suffix;
  bool wide_integers;
};

// Where the calls from one place in the program go.
struct Destination {
  void* function = nullptr;
  const CpuBlas* blas = nullptr;
};

// dlsym(RTLD_NEXT, name) as a front sees it.
using NextSymbol = void* (*)(const char* name);

struct CoreApi {
  std::size_t size;

  // These end the program if there is no CPU BLAS, or nothing to serve `name`.
  const CpuBlas* (*bind_cpu_blas)(bool wide_integers);
  void* (*cpu_function)(const char* name, bool wide_integers);
  // Null for a null name, and for one that the CPU BLAS in use cannot serve.
  void (*cpu_functions)(const char* const* names, std::size_t count, bool wide_integers, void** functions);

  // Whether the front that holds this address gets calls from code that was linked to another BLAS.
  bool (*is_preloaded)(const void* front);
  // The function of the caller's own BLAS, if its integers are not the front's; otherwise null.
  void* (*foreign_function)(const char* name, const void* caller, bool wide_integers, NextSymbol next);
  Destination (*wheel_function)(const char* name, const void* caller, const NameScheme& scheme);

  // Calls below this m n k go to the CPU unannounced.
  const std::atomic<Index>* tiny_volume;
  // True if the call is done. Otherwise the front runs it on the CPU, then calls end().
  bool (*begin)(const Call& call, const CpuBlas& blas, Ticket& ticket);
  void (*end)(const Call& call, const Ticket& ticket);

  liftblas_state (*status)();
  const char* (*status_reason)();
  liftblas_counters (*counters)();
  liftblas_gpu_mode (*gpu_mode)();
  void (*set_gpu_mode)(liftblas_gpu_mode mode);
  liftblas_state (*start_gpu)();
  void (*release_gpu_memory)();
};

}  // namespace liftblas

// Reads the settings at its first call.
extern "C" [[gnu::visibility("default")]] const liftblas::CoreApi* liftblas_core();
