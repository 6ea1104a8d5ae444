// The core's edge. No exception passes it.
#include "core/api.hpp"

#include "core/runtime.hpp"
#include "fallback/backend.hpp"
#include "fallback/callers.hpp"
#include "system/futex.hpp"
#include "system/log.hpp"

namespace liftblas {
namespace {

// For set-up that a call cannot do without. Memory that is short for a moment is waited for.
template <class Work>
auto persistently(const Work& work) noexcept {
  const Shield shield;
  for (int attempt = 0; attempt < 100; ++attempt) {
    try {
      return work();
    } catch (const std::exception&) {
      nap(0.01);
    }
  }
  die("out of memory while loading the CPU BLAS");
}

// For reports, which are skipped when memory is short.
template <class Work>
void if_possible(const Work& work) noexcept {
  try {
    work();
  } catch (const std::exception&) {
    return;
  }
}

void end(const Call& call, const Ticket& ticket) {
  if_possible([&] { Runtime::instance().end(call, ticket); });
}

bool begin(const Call& call, const CpuBlas& blas, Ticket& ticket) {
  if (!Runtime::instance().begin(call, blas, ticket)) return false;
  end(call, ticket);
  return true;
}

const CpuBlas* bind_cpu_blas(bool wide_integers) {
  return persistently([&] { return &bind_backend(Runtime::instance().settings().cpu_blas, wide_integers).blas; });
}

void* cpu_function(const char* name, bool wide_integers) {
  return persistently([&] { return backend_function(name, wide_integers); });
}

void cpu_functions(const char* const* names, std::size_t count, bool wide_integers, void** functions) {
  persistently([&] {
    for (std::size_t i = 0; i < count; ++i)
      functions[i] = names[i] == nullptr ? nullptr : function_at_hand(names[i], wide_integers);
  });
}

liftblas_state start_gpu() {
  Runtime& runtime = Runtime::instance();
  if (runtime.mode() != LIFTBLAS_GPU_OFF) runtime.gpu().start_now(1);
  return runtime.gpu().state();
}

constexpr double patience_of_release = 10;

constexpr CoreApi api{
    .size = sizeof(CoreApi),
    .bind_cpu_blas = bind_cpu_blas,
    .cpu_function = cpu_function,
    .cpu_functions = cpu_functions,
    .is_preloaded = [](const void* front) { return persistently([&] { return is_preloaded(front); }); },
    .foreign_function = [](auto... arguments) { return persistently([&] { return foreign_function(arguments...); }); },
    .wheel_function =
        [](const char* name, const void* caller, const NameScheme& scheme) {
          return persistently([&] { return wheel_function(name, caller, scheme); });
        },
    .tiny_volume = &Runtime::tiny_limit,
    .begin = begin,
    .end = end,
    .status = [] { return Runtime::instance().gpu().state(); },
    .status_reason = [] { return Runtime::instance().gpu().state_text(); },
    .counters = [] { return Runtime::instance().counters(); },
    .gpu_mode = [] { return Runtime::instance().mode(); },
    .set_gpu_mode = [](liftblas_gpu_mode mode) { Runtime::instance().set_mode(mode); },
    .start_gpu = start_gpu,
    .release_gpu_memory = [] { Runtime::instance().gpu().release_memory(patience_of_release); },
};

// Later than any atexit handler, so that their calls are counted.
[[gnu::destructor]] void log_summary() {
  const Shield shield;
  if (const Runtime* runtime = Runtime::if_made()) if_possible([&] { runtime->log_summary(); });
}

}  // namespace
}  // namespace liftblas

const liftblas::CoreApi* liftblas_core() {
  liftblas::persistently([] { return &liftblas::Runtime::get(); });
  return &liftblas::api;
}
