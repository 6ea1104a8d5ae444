#include "system/stack.hpp"

#include <pthread.h>
#include <sys/resource.h>
#include <unistd.h>

#include <algorithm>
#include <cstdint>

namespace liftblas {
namespace {

struct Stack {
  std::uintptr_t low = 0;
  std::size_t size = 0;
};

Stack find_stack(std::uintptr_t here) {
  Stack stack;
  pthread_attr_t attributes;
  if (pthread_getattr_np(pthread_self(), &attributes) == 0) {
    pthread_attr_getstack(&attributes, reinterpret_cast<void**>(&stack.low), &stack.size);
    pthread_attr_destroy(&attributes);
  } else if (rlimit limit{}; gettid() == getpid() && getrlimit(RLIMIT_STACK, &limit) == 0) {
    // Without /proc, glibc cannot find the main thread's stack; count on half of it.
    stack.size = std::min<rlim_t>(limit.rlim_cur, rlim_t{8} << 20);
    stack.low = here - stack.size / 2;
  }
  return stack;
}

}  // namespace

std::size_t stack_left() {
  // Remembered because finding the main thread's stack reads /proc.
  thread_local Stack stack;
  const auto here = reinterpret_cast<std::uintptr_t>(__builtin_frame_address(0));
  if (stack.size == 0) stack = find_stack(here);
  return here - stack.low < stack.size ? here - stack.low : 0;
}

}  // namespace liftblas
