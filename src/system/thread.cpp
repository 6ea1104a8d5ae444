#include "system/thread.hpp"

#include "system/cores.hpp"
#include "system/shield.hpp"

namespace liftblas {

std::optional<pthread_t> start_thread(const char* name, void* (*body)(void*), void* argument) {
  const Shield shield;
  const WidenedAffinity affinity;
  pthread_t thread{};
  if (pthread_create(&thread, nullptr, body, argument) != 0) return {};
  pthread_setname_np(thread, name);
  return thread;
}

}  // namespace liftblas
