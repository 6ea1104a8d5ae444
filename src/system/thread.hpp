#pragma once

#include <pthread.h>

#include <optional>

namespace liftblas {

// Starts a thread that takes no signals and may run on all the process's cores. Fails if the system has none to give.
std::optional<pthread_t> start_thread(const char* name, void* (*body)(void*), void* argument);

// For the calling thread and those that it starts, which sleep and wake within a call. From Linux 6.12 on it then gets
// a core as it wakes, and not once a CPU BLAS's spinning thread has used up its turn. Its share of the time stays the
// same.
void ask_for_short_turns();

}  // namespace liftblas
