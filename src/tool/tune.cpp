// Times a few calls on each side, and finds the rates with which the router's own model gives those times.
#include <fcntl.h>
#include <unistd.h>

#include <cmath>
#include <cstring>
#include <ctime>
#include <filesystem>
#include <iostream>
#include <thread>

#include "blas/cost.hpp"
#include "lapack/sample.hpp"
#include "router/hardware.hpp"
#include "system/clock.hpp"
#include "system/text.hpp"
#include "tool/commands.hpp"
#include "tool/installation.hpp"
#include "tool/output.hpp"
#include "workload/call_text.hpp"
#include "workload/lapack_library.hpp"
#include "workload/lapack_text.hpp"
#include "workload/workload.hpp"

namespace liftblas::tool {
namespace {

struct Sample {
  Call call;
  double seconds = 0;
  int copy_threads = 0;  // 0 on the CPU
};

struct LapackSample {
  lapack::Arguments call;
  double seconds = 0;
  bool is_on_gpu = false;
};

// What so many spinning threads get of as many cores.
double share_of_cores(int threads) {
  const std::clock_t used_before = std::clock();
  const double begin = now();
  std::vector<std::jthread> spinners(threads);
  for (std::jthread& spinner : spinners) {
    spinner = std::jthread([begin] {
      while (now() < begin + 0.1) continue;
    });
  }
  spinners.clear();
  return static_cast<double>(std::clock() - used_before) / CLOCKS_PER_SEC / (now() - begin) / threads;
}

class Tuner {
 public:
  Tuner() {
    if (!library_.start_gpu()) throw Failure(no_gpu, "there is no GPU to tune for: " + library_.status_reason());
    const Cards cards = choose_cards(server().cards(), load_settings().settings, nullptr, {});
    card_ = cards.rates[0];
    card_name_ = cards.facts[0].name;
    library_.set_mode(LIFTBLAS_GPU_ALWAYS);
  }

  Profile tune() {
    look_at_load();
    // The GPU goes first: OpenBLAS's threads spin for a while after their work.
    const int threads = host_.copy_threads;
    const std::vector transfers{measure("dgemm #x256x256", 131072, threads),
                                measure("dgemm 256x256x#", 131072, threads)};
    const std::vector singles{measure("sgemm #", 8192, threads)};
    const std::vector squares{measure("dgemm #", 8192, threads)};
    const bool emulates = card_.emulated_flops > 0;
    // Too thin to be emulated.
    const std::vector doubles = emulates ? std::vector{measure("dgemm #x248x#", 8192, threads)} : squares;
    const std::vector solves_on_gpu = measure_lapack(4096, true);
    const int few = std::min(threads, 2);
    library_.set_threads(few);
    const std::vector copies{measure("dgemm #x256x256", 32768, few), measure("dgemm 256x256x#", 32768, few)};
    library_.set_threads(host_.blas_threads);
    look_at_load();
    const std::vector products{measure("dgemm #", 2048, 0), measure("sgemm #", 2048, 0), measure("dsyrk #", 2048, 0)};
    // Two of them are too large for any cache, and so thin that arithmetic hardly counts.
    const std::vector sweeps{measure("dgemm #x#x32 beta=1", 4096, 0), measure("dgemm #x#x8", 8192, 0),
                             measure("dgemm #x8x# beta=1", 8192, 0)};
    library_.set_mode(LIFTBLAS_GPU_OFF);
    const std::vector solves_on_cpu = measure_lapack(2048, false);
    look_at_load();

    const Host host = host_;
    const Card card = card_;
    // Each rate also bears a little on the others' samples.
    for (int round = 0; round < 4; ++round) {
      fit(host_.core_flops, host.core_flops, 8, products);
      fit(host_.core_byte_rate, host.core_byte_rate, 8, sweeps);
      fit(host_.thread_copy_rate, host.thread_copy_rate, 8, copies);
      // Where the copy threads or the bus hide them, these can only be known to be high enough.
      fit(card_.link_rate, card.link_rate, 1.25, transfers);
      fit(card_.single_flops, card.single_flops, 1.25, singles);
      fit(card_.double_flops, card.double_flops, 1.25, doubles);
      // No published peak bounds this one, so the whole call's rate does.
      if (emulates) fit(card_.emulated_flops, flops(squares[0].call) / squares[0].seconds, 1.25, squares);
    }
    fit(host_.lapack_speed, 1, 8, solves_on_cpu);
    // Without cuSOLVER there are none.
    if (!solves_on_gpu.empty()) fit(card_.lapack_speed, 1, 2, solves_on_gpu);
    return {processor_name(),     name_of(cpu_library().blas.kind),
            card_name_,           host_.core_flops,
            host_.core_byte_rate, host_.thread_copy_rate,
            card_.link_rate,      card_.single_flops,
            card_.double_flops,   host_.lapack_speed,
            card_.lapack_speed,   card_.emulated_flops};
  }

 private:
  static constexpr double sample_count = 17;
  static constexpr double quick_seconds = 0.04;

  // On a busy machine even the best times underrate the CPU, and small calls would then go to the GPU at a loss.
  void look_at_load() const {
    constexpr double least_share = 0.8;
    double share = 0;
    for (int attempt = 0; attempt < 5 && share < least_share; ++attempt)
      share = std::max(share, share_of_cores(std::min(host_.blas_threads, host_.threads)));
    if (share >= least_share) return;
    throw Failure(found_problem, "the machine is too busy to be measured: other programs took " +
                                     fixed(100 * (1 - share), 0) +
                                     "% of the cores' time. Nothing was stored; try again when it is idle");
  }

  // '#' stands for a size, which doubles up to `largest` while the call is quick.
  Sample measure(const std::string& pattern, Index largest, int copy_threads) {
    const CpuBlas& blas = copy_threads > 0 ? library_.blas() : cpu_library().blas;
    for (Index size = largest / 16;; size *= 2) {
      std::string text;
      for (const char letter : pattern) text += letter == '#' ? std::to_string(size) : std::string(1, letter);
      progress_.show(samples_taken_ / sample_count, text);
      const Call& call = workload_.set(parse_call(text));
      const std::uint64_t before = library_.gpu_calls();
      const auto time = [&] {
        Progress::check_interrupt();
        return time_call(blas, call);
      };
      const std::optional seconds = time_to_route_by(time, copy_threads > 0, size < largest ? quick_seconds : 0);
      if (copy_threads > 0 && library_.gpu_calls() == before) throw Failure(no_gpu, "the GPU did not take " + text);
      if (!seconds) continue;
      ++samples_taken_;
      return {call, *seconds, copy_threads};
    }
  }

  std::vector<LapackSample> measure_lapack(Index largest, bool on_gpu) {
    std::vector<LapackSample> samples;
    for (const std::string name : {"dgetrf", "dpotrf"}) {
      for (Index size = largest / 8;; size *= 2) {
        const std::string text = name + " " + std::to_string(size);
        progress_.show(samples_taken_ / sample_count, text);
        const lapack::Sample problem(parse_lapack_call(text));
        // The first call loads what it needs.
        if (lapack_.time(problem.arguments()).took_gpu != on_gpu) return samples;
        const auto time = [&] {
          Progress::check_interrupt();
          problem.fill();
          return lapack_.time(problem.arguments()).seconds;
        };
        const std::optional seconds = time_to_route_by(time, on_gpu, size < largest ? quick_seconds : 0);
        if (!seconds) continue;
        samples.push_back({problem.arguments(), *seconds, on_gpu});
        ++samples_taken_;
        break;
      }
    }
    return samples;
  }

  [[nodiscard]] double estimate(const LapackSample& sample) const {
    const lapack::LapackCall call(sample.call);
    if (!sample.is_on_gpu) return call.cpu_seconds(host_);
    return call.gpu_seconds({host_, {&card_, 1}}, 1).value_or(sample.seconds);
  }

  [[nodiscard]] double estimate(const Sample& sample) const {
    if (sample.copy_threads == 0) return cpu_seconds(sample.call, host_);
    Host host = host_;
    host.copy_threads = sample.copy_threads;
    return gpu_seconds(sample.call, {host, {&card_, 1}}, 1).value_or(sample.seconds);
  }

  template <class Measured>
  void fit(double& rate, double nominal, double most_gain, const std::vector<Measured>& samples) const {
    double low = nominal / 256;
    double high = nominal * most_gain;
    for (int step = 0; step < 20; ++step) {
      rate = std::sqrt(low * high);
      double excess = 0;
      for (const Measured& sample : samples) excess += std::log(estimate(sample) / sample.seconds);
      (excess > 0 ? low : high) = rate;
    }
  }

  Progress progress_;
  Host host_ = describe_this_host(nullptr);
  Library library_;
  LapackLibrary lapack_{provider_folder()};
  Card card_;
  std::string card_name_;
  Workload workload_{cpu_library().blas};
  int samples_taken_ = 0;
};

void write_atomically(const std::string& path, const std::string& text) {
  std::error_code ignored;  // mkstemp will say
  std::filesystem::create_directories(std::filesystem::path(path).parent_path(), ignored);
  std::string draft = path + ".XXXXXX";
  const int file = mkstemp(draft.data());
  const bool is_written = file >= 0 && write(file, text.data(), text.size()) == std::ssize(text) && fsync(file) == 0;
  if (is_written && close(file) == 0 && rename(draft.c_str(), path.c_str()) == 0) return;
  const std::string reason = std::strerror(errno);
  unlink(draft.c_str());
  throw Failure(not_permitted, "cannot write " + path + ": " + reason);
}

}  // namespace

int tune(bool as_json) {
  const std::string path = user_config_file(profile_file);
  if (path.empty()) throw Failure(found_problem, "neither XDG_CONFIG_HOME nor HOME names a folder for the profile");
  // One card's default rates are wanted, whatever the settings.
  const std::vector<int> chosen = load_settings().settings.devices.ordinals;
  setenv("LIFTBLAS_DEVICES", std::to_string(chosen.empty() ? 0 : chosen[0]).c_str(), 1);
  setenv("LIFTBLAS_MATH", "auto", 1);
  setenv("LIFTBLAS_VERIFY", "off", 1);
  setenv("LIFTBLAS_KEEP", "off", 1);
  const Profile profile = Tuner().tune();
  Progress::check_interrupt();
  write_atomically(path, profile.text());
  if (as_json) {
    print_json({{"profile", path},
                {"processor", profile.processor},
                {"cpu_blas", profile.cpu_blas},
                {"card", profile.card},
                {"core_flops", profile.core_flops},
                {"core_bytes_per_second", profile.core_byte_rate},
                {"copy_thread_bytes_per_second", profile.thread_copy_rate},
                {"link_bytes_per_second", profile.link_rate},
                {"card_single_flops", profile.single_flops},
                {"card_double_flops", profile.double_flops},
                {"card_emulated_flops", profile.emulated_flops},
                {"cpu_lapack_speed", profile.cpu_lapack_speed},
                {"card_lapack_speed", profile.card_lapack_speed}});
    return success;
  }
  const auto billions = [](double rate) { return fixed(rate * 1e-9, 1); };
  const std::string emulated = profile.emulated_flops > 0 ? ", " + billions(profile.emulated_flops) + " emulated" : "";
  print_table(std::cout, {{profile.cpu_blas, billions(profile.core_flops) + " Gflop/s and " +
                                                 billions(profile.core_byte_rate) + " GB/s a core"},
                          {"copies", billions(profile.thread_copy_rate) + " GB/s a thread, " +
                                         billions(profile.link_rate) + " GB/s on the bus"},
                          {profile.card, billions(profile.single_flops) + " Gflop/s in single, " +
                                             billions(profile.double_flops) + " in double" + emulated},
                          {"LAPACK", fixed(profile.cpu_lapack_speed, 2) + " times the expected speed on the CPU, " +
                                         fixed(profile.card_lapack_speed, 2) + " on the card"},
                          {"saved as", path}});
  return success;
}

}  // namespace liftblas::tool
