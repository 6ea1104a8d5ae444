// Loading, forking and exiting.
#include <pthread.h>
#include <sys/wait.h>
#include <unistd.h>

#include <atomic>
#include <cstdlib>
#include <thread>

#include "tests/scenarios/scenario.hpp"
#include "tests/support/places.hpp"

namespace liftblas::testing {
namespace {

struct MultipliesWhenDestroyed {
  ~MultipliesWhenDestroyed() { require(multiplies_rightly(96)); }
};

}  // namespace

SCENARIO(first_call_in_constructor) {
  static std::thread rival;
  run_in_constructor([] {
    rival = std::thread([] { require(multiplies_rightly(96)); });
    // By now the rival is waiting for the loader's lock, which this thread holds.
    usleep(std::atoi(argument()));
    require(multiplies_rightly(96));
  });
  rival.join();
  require_on_gpu();
}

SCENARIO(constructor_waits_for_caller) {
  liftblas_start_gpu();
  require_on_gpu();
  run_in_constructor([] { std::thread([] { require_on_gpu(); }).join(); });
}

SCENARIO(constructor_waits_for_gpu_start) {
  liftblas_set_gpu_mode(LIFTBLAS_GPU_OFF);
  require_on_cpu();
  liftblas_set_gpu_mode(LIFTBLAS_GPU_ALWAYS);
  run_in_constructor([] { std::thread([] { require_on_gpu(); }).join(); });
}

SCENARIO(fork_before_and_after) {
  liftblas_status();
  require_in_child([] { require_on_gpu(); });
  require_on_gpu();
  require_in_child([] {
    require_on_gpu();
    liftblas_release_gpu_memory();
    require_in_child([] { require_on_gpu(); });
  });
  // This runs no handlers.
  if (_Fork() == 0) {
    require_on_cpu();
    _exit(0);
  }
  int status = -1;
  require(wait(&status) > 0 && status == 0);
  require_on_gpu();
}

SCENARIO(fork_during_calls) {
  std::atomic<bool> is_done = false;
  require_on_gpu();
  std::thread worker([&] {
    while (!is_done) require_on_gpu(200);
  });
  for (int child = 0; child < 8; ++child) require_in_child([] { require_on_gpu(); });
  is_done = true;
  worker.join();
}

SCENARIO(calls_at_exit) {
  static const MultipliesWhenDestroyed before_start;
  std::atexit([] { require_on_gpu(); });
  require_on_gpu();
  std::atexit([] { require_on_gpu(); });
}

SCENARIO(first_call_at_exit) {
  std::atexit([] { require(multiplies_rightly(96)); });
  std::atexit([] { require_on_gpu(); });
}

SCENARIO(exit_during_call) {
  std::atexit([] { usleep(100'000); });
  require_on_gpu();
  std::thread([] {
    for (;;) require(multiplies_rightly(200));
  }).detach();
  usleep(50'000);
}

// The exit comes while the call is on the card. The CPU BLAS must not get it just as that shuts down.
SCENARIO(exit_while_card_computes) {
  // Time for the other thread to finish its call there, if it would.
  std::atexit([] { usleep(250'000); });
  simulated().compute_delay = 0;
  require_on_gpu();
  simulated().compute_delay = 50'000;
  const std::int64_t computations = simulated().computations;
  std::thread([] { require(multiplies_rightly(700)); }).detach();
  while (simulated().computations == computations) usleep(1000);
}

SCENARIO(fork_and_exit_beside_hung_device) {
  sim::Controls& device = simulated();
  require_on_gpu();
  device.block_at = device.operations + 10;
  std::thread([] { require(multiplies_rightly(96)); }).detach();
  while (simulated().blocked_threads == 0) usleep(1000);
  // Each has queues of its own.
  for (int child = 0; child < 20; ++child) require_in_child([] { require_on_gpu(); });
  std::printf("buffered output\n");
  std::exit(7);
}

SCENARIO(main_thread_leaves) {
  require_on_gpu();
  std::atexit([] { std::printf("exit handler\n"); });
  pthread_exit(nullptr);
}

}  // namespace liftblas::testing
