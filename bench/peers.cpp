// liftblas beside the CPU library, NVBLAS, and cuBLAS or cuSOLVER on resident data, on the calls given as arguments.
// bench/run makes a table of its output.
#include <algorithm>
#include <cstdio>

#include "bench/lapack_floor.hpp"
#include "bench/nvblas.hpp"
#include "bench/resident.hpp"
#include "bench/trial.hpp"

namespace liftblas::bench {
namespace {

// Beyond this the CPU would take most of the run.
constexpr double most_cpu_flops = 5e12;

class Peers {
 public:
  explicit Peers(bool alone) : alone_(alone) {
    if (!alone) nvblas_ = load_nvblas(cpu_library().path);
  }

  double measure(const std::string& name, benchmark::UserCounters& counters) {
    trial_.set(name);
    const std::optional<double> seconds = trial_.time_on_gpu();
    if (!seconds) throw std::runtime_error("liftblas did not use the GPU");
    trial_.product() != nullptr ? add_peers(*trial_.product(), counters) : add_lapack_floor(name, counters);
    if (alone_ || (trial_.product() != nullptr && flops(*trial_.product()) >= most_cpu_flops)) return *seconds;
    const auto on_cpu = [&] { return trial_.time(LIFTBLAS_GPU_OFF); };
    const double first = on_cpu();
    counters["cpu_ms"] = (first > 0.4 ? first : warm_median(on_cpu)) * 1e3;
    nap(0.15);  // until its threads stop spinning
    return *seconds;
  }

  [[nodiscard]] BusRates bus() const { return bus_; }

 private:
  void add_peers(const Call& call, benchmark::UserCounters& counters) {
    const double resident = resident_seconds(call);
    const double up =
        bytes_of(call, Operand::a) + bytes_of(call, Operand::b) + (reads_result(call) ? bytes_of(call, Operand::c) : 0);
    counters["resident_ms"] = resident * 1e3;
    counters["floor_ms"] = std::max({resident, up / bus_.up, bytes_of(call, Operand::c) / bus_.down}) * 1e3;
    if (nvblas_.empty()) return;
    std::vector<double> trials;
    for (const CpuBlas& variant : nvblas_) {
      const double first = trial_.time_checked(variant, "NVBLAS");
      trials.push_back(std::min(first, time_call(variant, call)));
    }
    counters["nvblas_ms"] = median_time(nvblas_[std::ranges::min_element(trials) - trials.begin()], call, 3, 0.1) * 1e3;
  }

  // Our own time is worth having without it.
  void add_lapack_floor(const std::string& name, benchmark::UserCounters& counters) try {
    trial_.restore();
    const std::optional<Floor> floor = measure_floor(trial_.sample()->arguments());
    if (!floor) return;
    counters["resident_ms"] = floor->resident_seconds * 1e3;
    counters["floor_ms"] = (floor->bytes_up / bus_.up + floor->resident_seconds + floor->bytes_down / bus_.down) * 1e3;
  } catch (const std::runtime_error& error) {
    std::fprintf(stderr, "%s has no floor: %s\n", name.c_str(), error.what());
  }

  Trial trial_;
  bool alone_;
  BusRates bus_ = measure_bus();
  std::vector<CpuBlas> nvblas_;
};

int run(std::vector<std::string> arguments) {
  const bool alone = std::erase(arguments, "--alone") > 0;
  if (arguments.empty())
    throw std::runtime_error(
        "usage: bench-peers [--alone] 'dgemm 4096' 'dsyrk 1024x262144 LT' 'dgesv 8192 general' ...");
  Peers peers(alone);
  benchmark::AddCustomContext("pinned_up_gb_per_s", std::to_string(peers.bus().up * 1e-9));
  benchmark::AddCustomContext("pinned_down_gb_per_s", std::to_string(peers.bus().down * 1e-9));
  for (const std::string& name : arguments) {
    add_row(name, [&peers, name](benchmark::UserCounters& counters) { return peers.measure(name, counters); });
  }
  return run_rows();
}

}  // namespace
}  // namespace liftblas::bench

int main(int argc, char** argv) {
  benchmark::Initialize(&argc, argv);
  try {
    return liftblas::bench::run({argv + 1, argv + argc});
  } catch (const std::exception& error) {
    std::fprintf(stderr, "%s\n", error.what());
    return 1;
  }
}
