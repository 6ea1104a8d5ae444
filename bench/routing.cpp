// Whether the router takes the better route: each call in the CPU library directly, forced onto the GPU, and as routed.
#include <algorithm>
#include <cstdio>
#include <map>

#include "bench/trial.hpp"
#include "fallback/supplied/thread_controls.hpp"
#include "router/hardware.hpp"
#include "workload/lapack_text.hpp"

namespace liftblas::bench {
namespace {

std::vector<std::string> sweep() {
  std::vector<std::string> calls;
  const auto add = [&](std::initializer_list<const char*> routines, std::initializer_list<const char*> shapes) {
    for (const std::string routine : routines) {
      for (const char* shape : shapes) {
        const bool reads = calls.size() % 2 == 1 && !is_in_place(parse_routine(routine).family);
        calls.push_back(routine + " " + shape + (reads ? " beta=1" : ""));
      }
    }
  };
  add({"dgemm", "sgemm", "zgemm", "dgemmtr", "dsymm", "chemm", "dsyrk", "zherk", "ssyr2k", "cher2k", "dtrmm", "dtrsm",
       "strsm", "ztrmm"},
      {"8", "40", "96", "192", "320", "512", "768", "1280", "2048"});
  add({"dgemm", "sgemm", "cgemm"},
      {"8192x8192x8", "4096x4096x32", "4096x4096x64", "4096x4096x256", "1024x1024x64", "8192x8x8192", "8192x64x4096",
       "32x4096x4096 TN", "8192x128x128", "64x64x8192 TN", "256x256x8192 NT"});
  add({"dsyrk", "dsyr2k", "cherk", "sgemmtr"}, {"4096x16", "4096x64", "2048x256", "32x8192", "128x8192", "512x8192"});
  add({"dsymm", "dtrmm", "dtrsm", "ctrsm"}, {"4096x8", "4096x64", "2048x256", "32x8192", "128x8192", "512x8192"});
  add({"sgemm", "dtrsm"}, {"4096"});
  add({"ssyrk"}, {"8192"});
  // Each LAPACK routine: square, and thin or with many columns, while the CPU takes a moment.
  const Host host = describe_host(read_processor(), cpu_library().blas, thread_limit(cpu_library().blas));
  for (std::size_t row = 0; row < lapack::offloaded_rows; ++row) {
    const lapack::Symbol symbol{row, Type::d};
    if (!symbol.exists() || symbol.is_of_r()) continue;
    for (const Index order : {32, 64, 128, 192, 256, 384, 512, 768, 1024, 1536, 2048, 4096}) {
      const lapack::Arguments square = make_lapack_call(symbol, std::array{order});
      if (lapack::LapackCall(square).cpu_seconds(host) > 0.05) break;
      const auto text = [&](Index first) { return std::string(symbol.name()) + " " + std::to_string(first); };
      calls.push_back(text(order));
      if (square.has_size(lapack::M)) calls.push_back(text(order * 16) + "x" + std::to_string(order / 16));
      if (!square.has_size(lapack::M) && square.has(lapack::NRHS))
        calls.push_back(text(order) + "x" + std::to_string(order));
    }
  }
  return calls;
}

struct Times {
  double cpu = 0;
  double gpu = 0;
  double routed = 0;
  bool took_gpu = false;
};

class Sweep {
 public:
  // The GPU goes first for every call: OpenBLAS's threads spin for a while after their work, and would slow it.
  void time_gpu(const std::string& name) {
    trial_.set(name);
    times_[name].gpu = trial_.time_on_gpu().value_or(0);
  }

  double time_routed(const std::string& name, benchmark::UserCounters& counters) {
    trial_.set(name);
    Times& times = times_[name];
    if (times.gpu == 0) throw std::runtime_error("not run on the GPU");
    counters["first_ms"] = trial_.time(LIFTBLAS_GPU_EAGER) * 1e3;
    times.took_gpu = trial_.took_gpu();
    if (times.took_gpu) {
      nap(0.12);  // until OpenBLAS's threads stop spinning
      std::tie(times.gpu, times.routed) = time_in_turn(LIFTBLAS_GPU_ALWAYS);
      const auto on_cpu = [&] { return trial_.time(LIFTBLAS_GPU_OFF); };
      const double cold = on_cpu();
      times.cpu = cold > 0.05 ? cold : warm_median(on_cpu);
    } else {
      std::tie(times.cpu, times.routed) = time_in_turn(LIFTBLAS_GPU_OFF);
    }
    counters["cpu_ms"] = times.cpu * 1e3;
    counters["gpu_ms"] = times.gpu * 1e3;
    counters["took_gpu"] = times.took_gpu ? 1 : 0;
    return times.routed;
  }

  void print_verdict() const {
    int near_best = 0;
    int slower = 0;
    double worst = 0;
    for (const auto& [name, times] : times_) {
      if (times.routed == 0) continue;
      const bool is_slower = times.routed > 1.1 * times.cpu + 30e-9;
      const bool is_near = times.routed <= 1.3 * std::min(times.cpu, times.gpu) + 30e-9;
      slower += is_slower ? 1 : 0;
      near_best += is_near ? 1 : 0;
      worst = std::max(worst, (times.routed - 30e-9) / times.cpu);
      if (is_near && !is_slower) continue;
      std::printf("%s: %s took %.4f ms on the %s; CPU %.4f, GPU %.4f\n", is_slower ? "slower" : "missed", name.c_str(),
                  times.routed * 1e3, times.took_gpu ? "GPU" : "CPU", times.cpu * 1e3, times.gpu * 1e3);
    }
    std::printf("%zu calls: %d over 1.1x the CPU plus 30 ns (worst %.2fx), %d within 1.3x of the better route\n",
                times_.size(), slower, worst, near_best);
  }

 private:
  // The route that was taken, forced and as routed. Only taking turns keeps noise out of their ratio.
  std::pair<double, double> time_in_turn(liftblas_gpu_mode forced) {
    const double estimate = trial_.time(LIFTBLAS_GPU_EAGER);
    const int batch = std::clamp(static_cast<int>(50e-6 / estimate), 1, 100);
    const std::size_t least = estimate > 0.002 ? 7 : 21;
    std::array<std::vector<double>, 2> seconds;
    // OpenBLAS's times scatter widely, so medians that disagree get more samples.
    const auto disagree = [&] { return std::abs(median(seconds[0]) / median(seconds[1]) - 1) > 0.05; };
    for (const double start = now(); seconds[0].size() < least || now() < start + (disagree() ? 0.8 : 0.03);) {
      const std::size_t first = seconds[0].size() % 2;
      for (const std::size_t side : {first, 1 - first})
        seconds[side].push_back(trial_.time(side == 0 ? forced : LIFTBLAS_GPU_EAGER, batch));
    }
    return {median(seconds[0]), median(seconds[1])};
  }

  Trial trial_;
  std::map<std::string, Times> times_;
};

}  // namespace
}  // namespace liftblas::bench

int main(int argc, char** argv) try {
  using namespace liftblas::bench;
  benchmark::Initialize(&argc, argv);
  const liftblas::CpuBlas& blas = cpu_library().blas;
  const liftblas::Host host = describe_host(liftblas::read_processor(), blas, liftblas::thread_limit(blas));
  benchmark::AddCustomContext("cores_and_width",
                              std::to_string(host.blas_threads) + " " + std::to_string(host.vector_width));
  Sweep timer;
  const std::vector<std::string> calls = argc > 1 ? std::vector<std::string>(argv + 1, argv + argc) : sweep();
  for (const std::string& name : calls) {
    timer.time_gpu(name);
    add_row(name, [&timer, name](benchmark::UserCounters& counters) { return timer.time_routed(name, counters); });
  }
  const int status = run_rows();
  timer.print_verdict();
  return status;
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 1;
}
