// OpenBLAS's thread controls over the other back ends.
#include "fallback/thread_controls.hpp"

#include <algorithm>
#include <climits>
#include <cstdlib>

#include "fallback/supplied.hpp"
#include "system/cores.hpp"
#include "system/text.hpp"

namespace liftblas {
namespace {

std::atomic<int> requested_threads{0};  // 0 until the environment has been read

int limit_in_environment() {
  for (const char* name : {"OPENBLAS_NUM_THREADS", "OMP_NUM_THREADS"}) {
    const char* value = secure_getenv(name);
    const std::string_view list = value == nullptr ? "" : value;  // OpenMP has one for each level of nesting
    if (const int count = to_count(list.substr(0, list.find(','))).value_or(0); count > 0) return count;
  }
  return INT_MAX;
}

int processor_count() {
  const cpu_set_t set = process_affinity();
  return std::max(CPU_COUNT(&set), 1);
}

template <class Int>
int get_threads() {
  const int limit = thread_limit(backend(sizeof(Int) == 8).blas);
  return limit == INT_MAX ? processor_count() : limit;
}

template <class Int>
void set_threads(int count) {
  if (count < 1) count = processor_count();
  requested_threads = count;
  const BlasLibrary& library = backend(sizeof(Int) == 8);
  if (void* set = library.find("bli_thread_set_num_threads")) reinterpret_cast<void (*)(std::int64_t)>(set)(count);
  if (void* set = library.find("MKL_Set_Num_Threads")) reinterpret_cast<void (*)(int)>(set)(count);
}

}  // namespace

int thread_limit(const CpuBlas& blas) {
  if (const int count = blas.threads == nullptr ? 0 : blas.threads(); count > 0) return count;
  if (requested_threads == 0) requested_threads = limit_in_environment();
  return requested_threads;
}

void supplied::offer_thread_controls(Lookup& lookup) {
  lookup.for_each_type([&]<class T, class Int>(T, Int) {
    lookup.offer<T>("openblas_get_num_procs", processor_count);
    lookup.offer<T>("openblas_get_num_threads", get_threads<Int>);
    lookup.offer<T>("openblas_set_num_threads", set_threads<Int>);
  });
}

}  // namespace liftblas
