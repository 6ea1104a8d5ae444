#include "tool/cpu_speed.hpp"

#include "blas/level3.hpp"
#include "fallback/binding/discovery.hpp"
#include "lapack/sample.hpp"
#include "system/text.hpp"
#include "tool/installation.hpp"
#include "workload/call_text.hpp"
#include "workload/lapack_library.hpp"
#include "workload/lapack_text.hpp"
#include "workload/workload.hpp"

namespace liftblas::tool {
namespace {

constexpr double longest_sample = 0.1;
constexpr double most_sample_elements = 1 << 25;
// A thin call must stay as thin.
constexpr Index least_cut_size = 248;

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

  void cut_down(FunctionRef<double()> estimate) {
    const auto elements = [&] {
      std::vector<Index> sorted = sizes;
      std::ranges::sort(sorted, std::greater());
      return static_cast<double>(sorted[0]) * static_cast<double>(sorted[sorted.size() > 1 ? 1 : 0]);
    };
    while (std::ranges::max(sizes) > least_cut_size &&
           (estimate() > longest_sample || elements() > most_sample_elements)) {
      // An odd multiple of 8, since columns at a power of two apart fight for the cache.
      for (Index& size : sizes) size = std::max(std::min(size, least_cut_size), size * 7 / 8 / 16 * 16 + 8);
    }
  }
};

// Other programs only add time, and a saving had better be understated.
double least_of(FunctionRef<double()> time) {
  double least = time(), spent = least;
  for (int count = 1; count < 2 || (count < 20 && spent < 3 * longest_sample); ++count) {
    const double seconds = time();
    least = std::min(least, seconds);
    spent += seconds;
  }
  return least;
}

double ratio_for_level3(Routine routine, SizesAndLetters shape, const Host& host) {
  if (has_side(routine.family)) shape.sizes.pop_back();
  if (writes_triangle(routine.family)) shape.sizes.erase(shape.sizes.begin());
  const CpuBlas& blas = cpu_library().blas;
  const auto call = [&] { return make_call(routine, shape.sizes, shape.letters); };
  const auto estimate = [&] { return Level3(call(), blas).cpu_seconds(host); };
  shape.cut_down(estimate);
  Workload workload(blas);
  const Call& sample = workload.set(call());
  return least_of([&] { return time_call(blas, sample); }) / estimate();
}

std::optional<double> ratio_for_lapack(lapack::Symbol symbol, SizesAndLetters shape, const Host& host) {
  const Settings settings = load_settings().settings;
  static const Discovery found = discover_cpu_lapack(settings.cpu_lapack, settings.cpu_blas, false);
  void* const function = found.library ? found.library->find((std::string(symbol.name()) + "_").c_str()) : nullptr;
  if (function == nullptr) return {};
  const auto call = [&] { return make_lapack_call(symbol, shape.sizes, shape.letters); };
  const auto estimate = [&] { return lapack::LapackCall(call()).cpu_seconds(host); };
  shape.cut_down(estimate);
  // The time of an iteration depends on the spectrum, and noise has a usual one.
  const bool iterates = !lapack::LapackCall(call()).has_unique_answer();
  const lapack::Sample sample(call(), iterates ? lapack::Contents::general : lapack::Contents::scrambled);
  const auto time = [&] {
    sample.fill();
    return time_lapack(function, sample.arguments());
  };
  return least_of(time) / estimate();
}

}  // namespace

std::optional<double> measured_over_estimate(const Ledger::Entry& entry) try {
  // The guest may be in this process too, or the provider under the CPU's LAPACK.
  unsetenv(ledger_variable);
  setenv("LIFTBLAS_GPU", "off", 1);
  setenv("LIFTBLAS_LOG", "off", 1);
  setenv("LIFTBLAS_REQUIRE_GPU", "off", 1);
  if (void* const set_threads = cpu_library().find("openblas_set_num_threads"))
    reinterpret_cast<void (*)(int)>(set_threads)(entry.blas_threads);
  const StoredProfile stored = stored_profile();
  const Host host = describe_this_host(stored.profile ? &*stored.profile : nullptr);
  if (host.is_tuned_blas != entry.is_tuned_blas) return {};
  const SizesAndLetters shape(entry.shape.data());
  const std::optional<lapack::Symbol> symbol = lapack::symbol_named(entry.routine.data());
  return symbol ? ratio_for_lapack(*symbol, shape, host)
                : ratio_for_level3(parse_routine(entry.routine.data()), shape, host);
} catch (const std::exception&) {
  // The report then says that the CPU's speed is presumed.
  return {};
}

}  // namespace liftblas::tool
