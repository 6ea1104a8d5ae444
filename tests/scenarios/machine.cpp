// The card's state, and long use.
#include <fcntl.h>
#include <malloc.h>
#include <sys/wait.h>
#include <unistd.h>

#include <atomic>
#include <csignal>
#include <thread>

#include "cuda/module_search.hpp"
#include "system/clock.hpp"
#include "tests/scenarios/lapack.hpp"
#include "tests/support/places.hpp"
#include "tests/support/problem.hpp"
#include "workload/linked_blas.hpp"
#include "workload/workload.hpp"

namespace liftblas::testing {
namespace {

// A process that takes all but some of the real card's memory, until it is told to stop.
class Hog {
 public:
  explicit Hog(std::size_t spared_bytes) {
    std::array<int, 2> ready{};
    require(pipe(ready.data()) == 0 && pipe(go_.data()) == 0);
    char signal = 0;
    child_ = fork();
    if (child_ == 0) {
      close(go_[1]);
      if (read(go_[0], &signal, 1) == 1) fill(spared_bytes);
      _exit(write(ready[1], &signal, 1) + read(go_[0], &signal, 1) == 1 ? 0 : 1);
    }
    close(ready[1]);
    ready_ = ready[0];
  }

  void start() const {
    char signal = 0;
    require(write(go_[1], &signal, 1) == 1 && read(ready_, &signal, 1) == 1);
  }

  void stop() const {
    kill(child_, SIGKILL);
    waitpid(child_, nullptr, 0);
  }

 private:
  static void fill(std::size_t spared_bytes) {
    const liftblas_device_table& module = load_device_module("", build_file("lib"));
    int count = 0;
    liftblas_device* device = nullptr;
    require(module.count(&count) == LIFTBLAS_DEVICE_OK && module.open(0, &device) == LIFTBLAS_DEVICE_OK);
    void* spared = nullptr;
    void* taken = nullptr;
    module.allocate(device, spared_bytes, &spared);
    for (std::size_t step = std::size_t{1} << 36; step >= 1 << 20;) {
      if (module.allocate(device, step, &taken) != LIFTBLAS_DEVICE_OK) step /= 2;
    }
    module.release(device, spared);
  }

  std::array<int, 2> go_{};
  int ready_ = -1;
  pid_t child_ = 0;
};

}  // namespace

SCENARIO(card_full_at_start) {
  std::optional<Hog> hog;
  // So that the count of operations goes on in the next server.
  simulated();
  if (on_real_gpu()) hog.emplace(1 << 20).start();
  require_on_cpu();
  require(liftblas_status() == LIFTBLAS_NOT_STARTED, liftblas_status_reason());
  if (hog) hog->stop();
  sleep(2);
  require_on_gpu();
}

SCENARIO(card_filled_later) {
  std::optional<Hog> hog;
  sim::Controls& device = simulated();
  if (on_real_gpu()) hog.emplace(96 << 20);
  require_on_gpu();
  const int order = hog ? 3000 : 400;
  if (hog) {
    hog->start();
  } else {
    device.memory = 2'000'000;
  }
  require_on_gpu(order);
  require(counters().device_bytes < std::uint64_t{8} * order * order * 3 / 2);
  if (hog) hog->stop();
}

SCENARIO(load_module_for_a_card) { require(load_device_module("", argument(), true).build == build_name); }

SCENARIO(print_status) {
  for (int call = 0; call < 3; ++call) require(multiplies_rightly(64));
  std::printf("status=%d %s\n", liftblas_status(), liftblas_status_reason());
  std::printf("has_cublas=%d\n",
              read_file("/proc/self/maps", 1 << 24).value_or("").find("libcublas") != std::string::npos ? 1 : 0);
}

// The program's own file then has the number of standard error.
SCENARIO(standard_error_reused) {
  close(STDERR_FILENO);
  const int file = open("data", O_WRONLY | O_CREAT, 0600);
  require_on_gpu();
  require(file == STDERR_FILENO);
}

SCENARIO(c_api) {
  require(std::string(liftblas_version()) == LIFTBLAS_VERSION && liftblas_status() == LIFTBLAS_NOT_STARTED);
  require(liftblas_set_gpu_mode(LIFTBLAS_GPU_OFF) == 0 && liftblas_start_gpu() == LIFTBLAS_NOT_STARTED);
  require_on_cpu(100);
  require(liftblas_set_gpu_mode(LIFTBLAS_GPU_ALWAYS) == 0 && liftblas_get_gpu_mode() == LIFTBLAS_GPU_ALWAYS);
  require(liftblas_start_gpu() == LIFTBLAS_READY);
  require_on_gpu(200);
  require(counters().cpu_calls == 1 && counters().cpu_flops == 2e6 && counters().gpu_calls == 1 &&
          counters().gpu_flops == 16e6);
  liftblas_counters older{.cpu_calls = 77};
  liftblas_get_counters(&older, sizeof older.gpu_calls);
  require(older.gpu_calls == 1 && older.cpu_calls == 77);
}

// Mixed, checked calls from 8 threads, with forks, for `argument()` seconds. Memory may grow in the first half.
SCENARIO(soak) {
  const double seconds = std::atof(argument());
  const double start = now();
  const Index largest = on_real_gpu() ? 1500 : 60;
  constexpr std::uint64_t least_calls = 50;
  std::vector<std::jthread> threads(8);
  for (std::size_t number = 0; number < threads.size(); ++number) {
    threads[number] = std::jthread([=](const std::stop_token& stop) {
      Random random(number);
      Workload workload(netlib(), 1);
      while (!stop.stop_requested()) {
        const Call& call =
            workload.set(random_call(random, all_routines[random() % all_routines.size()], largest >> random() % 4));
        require(
            workload.run_checked([](const Call& checked) { run_on_cpu(linked_blas(), checked); }, LIFTBLAS_MATH_STRICT),
            describe(call));
      }
    });
  }
  std::array<double, 7> megabytes{};
  for (int sixth = 1; sixth <= 6; ++sixth) {
    const std::uint64_t calls = counters().gpu_calls;
    while (now() < start + seconds * sixth / 6 || counters().gpu_calls < calls + least_calls) {
      require(liftblas_status() != LIFTBLAS_UNAVAILABLE, liftblas_status_reason());
      if (liftblas_status() == LIFTBLAS_READY) require_in_child([] { require_on_gpu(); });
      usleep(static_cast<useconds_t>(seconds * 1e6 / 180));
    }
    malloc_trim(0);
    megabytes[sixth] = resident_megabytes();
    std::printf("at %.0f s: gpu_calls=%lu host_mib=%.0f device_mib=%lu\n", now() - start, counters().gpu_calls,
                megabytes[sixth], counters().device_bytes >> 20);
    std::fflush(stdout);
  }
  // Each thread keeps the matrices of its largest call so far.
  require(megabytes[6] - megabytes[3] < (on_real_gpu() ? 512 : 4), "memory grew");
  require(counters().cpu_calls == 0, "calls stayed on the CPU");
}

}  // namespace liftblas::testing
