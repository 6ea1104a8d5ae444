// The core's edge. No exception passes it.
#include "core/api.hpp"

#include "blas/self_test.hpp"
#include "core/bindings.hpp"
#include "core/call_recorder.hpp"
#include "core/copy_calls.hpp"
#include "core/lapack_calls.hpp"
#include "core/level2_calls.hpp"
#include "core/level3_calls.hpp"
#include "core/runtime.hpp"
#include "fallback/binding/backend.hpp"
#include "fallback/binding/callers.hpp"
#include "system/forks.hpp"
#include "system/log.hpp"

namespace liftblas {
namespace {

// The C API's answer is `otherwise` while the settings cannot be read.
template <class Result, class Ask>
Result asking_runtime(Result otherwise, const Ask& ask) {
  Runtime* const runtime = Runtime::if_possible();
  return runtime == nullptr ? otherwise : ask(*runtime);
}

liftblas_state start_gpu(Runtime& runtime) {
  if (runtime.mode() != LIFTBLAS_GPU_OFF)
    runtime.gpu().start_now(std::array{product_self_test(Type::d), product_self_test(Type::s)});
  return runtime.gpu().state();
}

constexpr double release_timeout = 10;

// This cannot wait for the first call: a fork that is under way misses handlers that are registered later.
[[gnu::constructor]] void prepare() {
  const int saved_errno = errno;
  note_first_standard_error(FileIdentity::of(STDERR_FILENO));
  errno = saved_errno;
  guard_against_forks({.in_child = [] {
    Runtime::after_fork_in_child();
    CallRecorder::after_fork_in_child();
    Backend::after_fork_in_child();
    forget_copies_in_child();
  }});
}

// Later than any atexit handler, so that their calls are counted.
[[gnu::destructor]] void report() {
  const SignalBlock signal_block;
  Backend::warn_if_unsettled();
  if (const Runtime* runtime = Runtime::if_made()) runtime->log_summary();
}

}  // namespace
}  // namespace liftblas

using namespace liftblas;

constinit const CoreApi liftblas_core{
    .size = sizeof(CoreApi),
    .bind_for_provider = bind_for_provider,
    .is_preloaded = is_preloaded,
    .foreign_function = foreign_function,
    .bind_for_guest = bind_for_guest,
    .make_no_op_call =
        [](const char* name, void* function) {
          const std::string_view plain = NameScheme::of(name).plain(name);
          if (const auto symbol = level3_symbol(plain)) make_no_op_call(*symbol, function);
          if (const auto symbol = level2_symbol(plain)) make_no_op_call(*symbol, function);
          if (const auto symbol = copy_symbol(plain)) make_no_op_call(*symbol, function);
          if (const auto symbol = lapack::exported_as(plain)) make_no_op_call(*symbol, function);
        },
    .note_first_standard_error = note_first_standard_error,
    .status =
        [] { return asking_runtime(LIFTBLAS_NOT_STARTED, [](Runtime& runtime) { return runtime.gpu().state(); }); },
    .status_reason =
        [] {
          return asking_runtime("the process is out of memory or file descriptors",
                                [](Runtime& runtime) { return runtime.gpu().state_text(); });
        },
    .counters = [] { return asking_runtime(liftblas_counters{}, [](Runtime& runtime) { return runtime.counters(); }); },
    .gpu_mode = [] { return asking_runtime(LIFTBLAS_GPU_OFF, [](Runtime& runtime) { return runtime.mode(); }); },
    .set_gpu_mode = Runtime::set_mode,
    .start_gpu = [] { return asking_runtime(LIFTBLAS_NOT_STARTED, start_gpu); },
    .release_gpu_memory =
        [] {
          if (Runtime* runtime = Runtime::if_made()) runtime->gpu().release_memory(release_timeout);
        },
    .attach_ledger =
        [] {
          if (Runtime* runtime = Runtime::if_made()) runtime->attach_ledger();
        },
    .fork_handlers = &fork_handlers,
    .start_server_ahead = Runtime::start_server_ahead,
    .map_ledger = []() -> LedgerHead* {
      const CallRecorder* const recorder = CallRecorder::attach();
      return recorder == nullptr ? nullptr : &recorder->ledger().head;
    },
};
