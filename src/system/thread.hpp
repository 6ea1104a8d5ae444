#pragma once

#include <pthread.h>

#include <optional>

namespace liftblas {

// Starts a thread that takes no signals and may run on all the process's cores. Fails if the system has none to give.
std::optional<pthread_t> start_thread(const char* name, void* (*body)(void*), void* argument);

}  // namespace liftblas
