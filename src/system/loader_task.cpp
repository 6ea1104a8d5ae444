#include "system/loader_task.hpp"

#include <dlfcn.h>
#include <sys/mman.h>
#include <unwind.h>

#include <cstdlib>

#include "system/forks.hpp"
#include "system/loaded_objects.hpp"

// Calls `work` with the stack pointer at `top`.
extern "C" void liftblas_call_on_stack(void (*work)(), void* top);
asm(R"(
  .pushsection .text.liftblas_call_on_stack, "ax", @progbits
  .globl liftblas_call_on_stack
  .hidden liftblas_call_on_stack
  .type liftblas_call_on_stack, @function
liftblas_call_on_stack:
  .cfi_startproc
  pushq %rbp
  .cfi_def_cfa_offset 16
  .cfi_offset %rbp, -16
  movq %rsp, %rbp
  .cfi_def_cfa_register %rbp
  movq %rsi, %rsp
  call *%rdi
  leave
  .cfi_def_cfa %rsp, 8
  ret
  .cfi_endproc
  .size liftblas_call_on_stack, . - liftblas_call_on_stack
  .popsection
)");

namespace liftblas {
namespace {

constexpr double loader_timeout = 3;
// A large library on a cold network drive takes seconds.
constexpr double work_timeout = 20;
// A program that is short of descriptors or threads for good must not pay for an attempt on every call.
constexpr int prompt_runs = 4;
constexpr double seconds_between_later_runs = 0.05;

bool run_here(void (*work)()) {
  constexpr std::size_t stack_bytes = 1 << 20;
  const SignalBlock signal_block;
  void* const stack = mmap(nullptr, stack_bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (stack == MAP_FAILED) return false;
  const ForkGate::Inside inside(loader_gate());
  liftblas_call_on_stack(work, static_cast<char*>(stack) + stack_bytes);
  munmap(stack, stack_bytes);
  return true;
}

// Before 2.32, glibc tells only by the lack of libpthread.
bool is_single_threaded() {
  const SignalBlock signal_block;
  const auto* const flag = static_cast<const char*>(find_anywhere("__libc_single_threaded"));
  return flag != nullptr ? *flag != 0 : find_anywhere("pthread_create") == nullptr;
}

// A task that its caller gave up on must not use a library whose destructors have run. So the exit waits as a fork
// does, but leaves the gate open for calls from later exit handlers.
void wait_for_tasks() {
  for (const double deadline = now() + loader_timeout; !is_loader_broken() && now() < deadline; nap(1e-3)) {
    wait_for_loader();
    nap(1e-3);
    if (loader_gate().is_empty()) return;
  }
}

}  // namespace

bool LoaderTask::run() {
  if (is_loader_broken()) return false;
  const QuietArithmetic arithmetic;
  if (const pid_t process = getpid(); process_.exchange(process) != process) state_ = idle;
  if (state_ == idle && runs_ >= prompt_runs && now() < latest_start_ + seconds_between_later_runs) return false;
  // Here nobody else can hold the loader's lock, and a thread would wait for ours.
  if (is_single_threaded() || is_inside_loader()) {
    latest_start_ = now();
    ++runs_;
    return run_here(work_);
  }
  return start_thread() && wait();
}

bool LoaderTask::start_thread() {
  if (state_ != idle) return true;
  const SignalBlock signal_block;
  latest_start_ = now();
  std::uint32_t expected = idle;
  if (!state_.compare_exchange_strong(expected, waiting_for_loader)) return true;
  ++runs_;
  const auto body = [](void* argument) -> void* {
    LoaderTask& task = *static_cast<LoaderTask*>(argument);
    wait_for_loader();
    task.state_ = working;
    run_here(task.work_);
    task.state_ = idle;
    wake(task.state_);
    return nullptr;
  };
  pthread_t thread{};
  if (pthread_create(&thread, nullptr, body, this) == 0) return pthread_detach(thread) == 0;
  state_ = idle;
  wake(state_);
  return false;
}

bool LoaderTask::wait() {
  for (std::uint32_t state = state_; state != idle; state = state_) {
    const double left = latest_start_ + (state == working ? work_timeout : loader_timeout) - now();
    if (left <= 0) {
      static std::atomic<bool> is_awaited_at_exit;
      if (!is_awaited_at_exit.exchange(true)) std::atexit(wait_for_tasks);
      return false;
    }
    wait_while(state_, state, left);
  }
  return true;
}

bool is_inside_loader() {
  const SignalBlock signal_block;
  const ForkGate::Inside inside(loader_gate());
  struct Search {
    std::optional<LoadedObject> loader;
    bool is_found = false;
  } search{find_object([](const LoadedObject& object) { return object.soname().starts_with("ld-linux"); })};
  const auto look_at = [](_Unwind_Context* frame, void* argument) {
    Search& search = *static_cast<Search*>(argument);
    // NOLINTNEXTLINE(performance-no-int-to-ptr): the unwinder gives addresses as integers
    search.is_found = search.loader && search.loader->holds(reinterpret_cast<void*>(_Unwind_GetIP(frame)));
    return search.is_found ? _URC_NORMAL_STOP : _URC_NO_REASON;
  };
  _Unwind_Backtrace(look_at, &search);
  return search.is_found;
}

void wait_for_loader() {
  Dl_info unused;
  dladdr(&fork_handlers, &unused);
}

}  // namespace liftblas
