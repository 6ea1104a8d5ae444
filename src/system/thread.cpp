#include "system/thread.hpp"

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

}  // namespace liftblas
