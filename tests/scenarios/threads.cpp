#include <pthread.h>
#include <sched.h>
#include <ucontext.h>
#include <unistd.h>

#include <filesystem>
#include <thread>

#include "system/clock.hpp"
#include "system/futex.hpp"
#include "tests/scenarios/scenario.hpp"

extern "C" {
void openblas_set_num_threads(int count);
int openblas_get_num_threads();
}

namespace liftblas::testing {
namespace {

int cores_of(pid_t thread) {
  cpu_set_t set;
  sched_getaffinity(thread, sizeof set, &set);
  return CPU_COUNT(&set);
}

void run_threads(int count, void (*body)()) {
  std::vector<std::jthread> threads(count);
  for (std::jthread& thread : threads) thread = std::jthread(body);
}

}  // namespace

SCENARIO(many_threads) {
  run_threads(16, [] { require(multiplies_rightly(96)); });
  require(threads_named("liftblas-idle").size() == 1, "not one start-up");
  const auto run_short_lived = [](int count) {
    for (int batch = 0; batch < count / 4; ++batch) run_threads(4, [] { require(multiplies_rightly(16)); });
  };
  run_short_lived(400);
  const double before = resident_megabytes();
  const std::uint64_t calls = counters().gpu_calls;
  run_short_lived(3000);
  require(counters().gpu_calls == calls + 3000);
  require(resident_megabytes() - before < 2, "memory grew by " + std::to_string(resident_megabytes() - before));
}

// Over Netlib's BLAS no one of these products pays for the start, and the last begins before the first ends.
SCENARIO(one_product_split_among_threads) {
  std::vector<Product> parts(12, Product(700));
  {
    std::vector<std::jthread> threads;
    for (Product& part : parts) {
      threads.emplace_back([&part] { part.run(dgemm_); });
      nap(0.002);
    }
  }
  require(liftblas_status() == LIFTBLAS_READY, liftblas_status_reason());
  for (const Product& part : parts) require(part.is_right());
}

SCENARIO(small_stack) {
  pthread_attr_t attributes;
  pthread_attr_init(&attributes);
  pthread_attr_setstacksize(&attributes, 64 << 10);
  for (int round = 0; round < 2; ++round) {
    pthread_t thread;
    pthread_create(
        &thread, &attributes, [](void*) -> void* { return require_on_gpu(), nullptr; }, nullptr);
    pthread_join(thread, nullptr);
  }
}

SCENARIO(coroutine) {
  std::vector<std::byte> stack(256 << 10);
  ucontext_t home;
  ucontext_t fibre;
  getcontext(&fibre);
  fibre.uc_stack = {.ss_sp = stack.data(), .ss_size = stack.size()};
  fibre.uc_link = &home;
  makecontext(
      &fibre, [] { require_on_gpu(); }, 0);
  swapcontext(&home, &fibre);
  require(counters().gpu_calls == 1);
}

SCENARIO(print_copy_threads) {
  if (*argument() != '\0') {
    openblas_set_num_threads(std::atoi(argument()));
    require(openblas_get_num_threads() == std::atoi(argument()));
  }
  require_on_gpu(200);
  std::printf("copy_threads=%zu\n", threads_named("liftblas-copy").size());
}

SCENARIO(no_thread_to_be_had) {
  // Loads the CPU BLAS, which takes a thread once there are several.
  openblas_get_num_threads();
  liftblas_start_gpu();
  refuse_threads(true);
  require_on_gpu(300);
  require(threads_named("liftblas-copy").empty());
}

SCENARIO(idle) {
  require_on_gpu(300);
  require(counters().device_bytes > 0);
  usleep(500'000);
  const std::clock_t before = std::clock();
  sleep(1);
  require(std::clock() - before < CLOCKS_PER_SEC / 50, "it used the processor while idle");
  for (const double deadline = now() + 20; counters().device_bytes > 0; usleep(100'000))
    require(now() < deadline, "it kept its memory");
  require_on_gpu(300);
  liftblas_release_gpu_memory();
  require(counters().device_bytes == 0);
}

SCENARIO(pinned_first_caller) {
  const int cores = cores_of(0);
  std::thread([] {
    cpu_set_t own;
    CPU_ZERO(&own);
    CPU_SET(sched_getcpu(), &own);
    sched_setaffinity(0, sizeof own, &own);
    require_on_gpu(200);
    require(cores_of(0) == 1, "the caller was unpinned");
  }).join();
  usleep(100'000);
  require(cores == 1 || (openblas_get_num_threads() > 1 && !threads_named("liftblas-copy").empty()),
          "sized for one core");
  for (const auto& task : std::filesystem::directory_iterator("/proc/self/task")) {
    require(cores_of(std::stoi(task.path().filename())) == cores, "a thread is pinned");
  }
}

}  // namespace liftblas::testing
