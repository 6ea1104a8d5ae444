#include "tool/cpu_speed.hpp"

#include <cmath>
#include <list>

#include "blas/level3.hpp"
#include "fallback/binding/discovery.hpp"
#include "lapack/reflectors.hpp"
#include "lapack/sample.hpp"
#include "system/clock.hpp"
#include "system/cores.hpp"
#include "system/text.hpp"
#include "tool/installation.hpp"
#include "tool/subprocess.hpp"
#include "workload/call_text.hpp"
#include "workload/lapack_library.hpp"
#include "workload/lapack_text.hpp"
#include "workload/workload.hpp"

namespace liftblas::tool {
namespace {

constexpr double most_sample_elements = 1 << 25;
// A thin call must stay as thin.
constexpr Index least_cut_size = 248;

// One sample, which so many processes run side by side for about so long.
struct Trial {
  double seconds;
  double longest_estimate;
  int workers;
};

// From a shape as the log has it.
struct SizesAndLetters {
  std::vector<Index> sizes;
  std::string letters;

  explicit SizesAndLetters(std::string_view shape) {
    for (std::string_view word : split(shape, " ")) {
      word.remove_prefix(word.find('=') + 1);
      if (const std::optional<double> size = take_number(word)) sizes.push_back(static_cast<Index>(*size));
      letters += word;
    }
  }

  void cut_down(FunctionRef<double()> estimate, const Trial& trial) {
    const auto elements = [&] {
      std::vector<Index> sorted = sizes;
      std::ranges::sort(sorted, std::greater());
      return static_cast<double>(sorted[0]) * static_cast<double>(sorted[sorted.size() > 1 ? 1 : 0]);
    };
    while (std::ranges::max(sizes) > least_cut_size &&
           (estimate() > trial.longest_estimate || elements() * trial.workers > most_sample_elements)) {
      // An odd multiple of 8, since columns at a power of two apart fight for the cache.
      for (Index& size : sizes)
        size = std::max(std::min(size, least_cut_size), std::min(size * 15 / 16 / 16 * 16 + 8, size - 16));
    }
  }
};

double median_of(FunctionRef<double()> time, const Trial& trial) {
  constexpr std::size_t most_repeats = 9;
  std::list<Repeater> others;
  for (int worker = 1; worker < trial.workers; ++worker) others.emplace_back([&] { time(); });
  std::vector<double> times{time()};
  for (double spent = times[0]; times.size() < most_repeats && spent + times.back() < trial.seconds;)
    spent += times.emplace_back(time());
  std::ranges::sort(times);
  return times[(times.size() - 1) / 2];
}

double ratio_for_level3(Routine routine, SizesAndLetters shape, const Host& host, const Trial& trial) {
  if (has_side(routine.family)) shape.sizes.pop_back();
  if (writes_triangle(routine.family)) shape.sizes.erase(shape.sizes.begin());
  const CpuBlas& blas = cpu_library().blas;
  const auto call = [&] { return make_call(routine, shape.sizes, shape.letters); };
  const auto estimate = [&] { return Level3(call(), blas).cpu_seconds(host); };
  shape.cut_down(estimate, trial);
  Workload workload(blas);
  const Call& sample = workload.set(call());
  return median_of([&] { return time_call(blas, sample); }, trial) / estimate();
}

// No CPU LAPACK has R's own QR. It reflects one column at a time, by an inner product and an update.
std::optional<double> ratio_for_rs_qr(const lapack::LapackCall& call, Extent extent, const Host& host,
                                      const Trial& trial) {
  using Dot = double(const int*, const double*, const int*, const double*, const int*);
  using Axpy = void(const int*, const double*, const double*, const int*, double*, const int*);
  const auto dot = reinterpret_cast<Dot*>(cpu_library().find("ddot_"));
  const auto axpy = reinterpret_cast<Axpy*>(cpu_library().find("daxpy_"));
  if (dot == nullptr || axpy == nullptr) return {};
  const int rows = static_cast<int>(extent.rows), step = 1;
  const Index cols = std::clamp<Index>(static_cast<Index>(most_sample_elements) / rows / trial.workers, 1, extent.cols);
  const std::vector<double> reflector(rows, 1 / std::sqrt(rows));
  std::vector<double> matrix(rows * cols, 1);
  const auto time = [&] {
    const double start = now();
    for (Index col = 0; col < cols; ++col) {
      const double weight = -2 * dot(&rows, reflector.data(), &step, &matrix[col * rows], &step);
      axpy(&rows, &weight, reflector.data(), &step, &matrix[col * rows], &step);
    }
    return now() - start;
  };
  return median_of(time, trial) * lapack::factoring_qr(rows, to_double(extent.cols)).flops /
         (4 * to_double(rows * cols)) / call.cpu_seconds(host);
}

std::optional<double> ratio_for_lapack(lapack::Symbol symbol, SizesAndLetters shape, const Host& host,
                                       const Trial& trial) {
  const auto call = [&] { return make_lapack_call(symbol, shape.sizes, shape.letters); };
  if (symbol.is_of_r())
    return ratio_for_rs_qr(lapack::LapackCall(call()), {shape.sizes[0], shape.sizes[1]}, host, trial);
  const Settings settings = load_settings().settings;
  static const Discovery found = discover_cpu_lapack(settings.cpu_lapack, settings.cpu_blas, false);
  void* const function = found.library ? found.library->find((std::string(symbol.name()) + "_").c_str()) : nullptr;
  if (function == nullptr) return {};
  const auto estimate = [&] { return lapack::LapackCall(call()).cpu_seconds(host); };
  shape.cut_down(estimate, trial);
  // The time of an iteration depends on the spectrum, and noise has a usual one.
  const bool iterates = !lapack::LapackCall(call()).has_unique_answer();
  const lapack::Sample sample(call(), iterates ? lapack::Contents::general : lapack::Contents::scrambled);
  const auto time = [&] {
    sample.fill();
    return time_lapack(function, sample.arguments());
  };
  return median_of(time, trial) / estimate();
}

void set_threads(int threads) {
  if (void* const function = cpu_library().find("openblas_set_num_threads"))
    reinterpret_cast<void (*)(int)>(function)(threads);
}

}  // namespace

std::optional<double> measured_over_estimate(const Ledger::Entry& entry, double workers, double seconds) try {
  // The guest may be in this process too, or the provider under the CPU's LAPACK.
  unsetenv(ledger_variable);
  setenv("LIFTBLAS_GPU", "off", 1);
  setenv("LIFTBLAS_LOG", "off", 1);
  setenv("LIFTBLAS_REQUIRE_GPU", "off", 1);
  set_threads(entry.blas_threads);
  const StoredProfile stored = stored_profile();
  const Host host = describe_this_host(stored.profile ? &*stored.profile : nullptr);
  if (host.is_tuned_blas != entry.is_tuned_blas) return {};
  // Workers that want more cores than there are share them, at best without loss.
  const int cores = available_cores(local_rank()).threads;
  const int at_once = std::min(static_cast<int>(std::lround(workers)), cores);
  const int threads = std::min(entry.blas_threads, cores / at_once);
  const double crowding = workers * entry.blas_threads > cores ? workers * threads / cores : 1;
  set_threads(threads);
  const SizesAndLetters shape(entry.shape.data());
  const std::optional<lapack::Symbol> symbol = lapack::symbol_named(entry.routine.data());
  const auto ratio_for = [&](const Trial& trial) -> std::optional<double> {
    return symbol ? ratio_for_lapack(*symbol, shape, host, trial)
                  : ratio_for_level3(parse_routine(entry.routine.data()), shape, host, trial);
  };
  // A small sample is a poor witness, since it fits the cache. It only tells how large a one there is time for.
  const std::optional<double> rough = ratio_for({seconds / 8, seconds / 32, at_once});
  const std::optional<double> ratio = rough ? ratio_for({seconds, seconds / *rough, at_once}) : rough;
  return ratio ? std::optional(*ratio * crowding) : ratio;
} catch (const std::exception&) {
  // The report then says that the CPU's speed is presumed.
  return {};
}

}  // namespace liftblas::tool
