#include "system/thread.hpp"

#include <sys/prctl.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <cstdint>

#include "system/cores.hpp"
#include "system/signal_block.hpp"

namespace liftblas {

std::optional<pthread_t> start_thread(const char* name, void* (*body)(void*), void* argument) {
  const SignalBlock signal_block;
  const WidenedAffinity affinity;
  pthread_t thread{};
  // The program may have made the default small, and a module's libraries need more than 64 KiB.
  constexpr std::size_t least_stack = 2 << 20;
  pthread_attr_t attributes;
  pthread_attr_init(&attributes);
  if (std::size_t bytes = 0; pthread_attr_getstacksize(&attributes, &bytes) == 0 && bytes < least_stack)
    pthread_attr_setstacksize(&attributes, least_stack);
  const int error = pthread_create(&thread, &attributes, body, argument);
  pthread_attr_destroy(&attributes);
  if (error != 0) return {};
  pthread_setname_np(thread, name);
  return thread;
}

void ask_for_short_turns() {
  // The first form of the kernel's sched_attr, which glibc has only from 2.41 on.
  struct {
    std::uint32_t size, policy;
    std::uint64_t flags;
    std::uint32_t nice, priority;
    std::uint64_t nanoseconds, deadline, period;
  } scheduling{};
  // A filter may answer a call that it does not know by killing the program.
  if (prctl(PR_GET_SECCOMP) != 0 || syscall(SYS_sched_getattr, 0, &scheduling, sizeof scheduling, 0) != 0 ||
      scheduling.policy != SCHED_OTHER)
    return;
  scheduling.nanoseconds = 100'000;
  syscall(SYS_sched_setattr, 0, &scheduling, 0);
}

}  // namespace liftblas
