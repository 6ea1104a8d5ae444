#include "tool/cpu_speed.hpp"

#include <dlfcn.h>
#include <link.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cmath>
#include <filesystem>
#include <list>
#include <numeric>

#include "blas/level3.hpp"
#include "lapack/operation.hpp"
#include "lapack/sample.hpp"
#include "system/cores.hpp"
#include "system/futex.hpp"
#include "system/text.hpp"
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

// Each repeat's time over the estimate.
using Ratios = std::vector<double>;

Ratios ratios_of(FunctionRef<double()> time, double estimate, const Trial& trial) {
  constexpr std::size_t most_repeats = 9;
  // Between a program's calls the library's threads fall asleep, and waking them can add a quarter.
  constexpr double pause_seconds = 0.01;
  std::list<Repeater> others;
  for (int worker = 1; worker < trial.workers; ++worker) others.emplace_back([&] { time(); });
  Ratios ratios;
  for (double spent = 0, latest = 0; ratios.size() < most_repeats && spent + latest < trial.seconds;) {
    nap(pause_seconds);
    latest = time();
    spent += pause_seconds + latest;
    ratios.push_back(latest / estimate);
  }
  return ratios;
}

Ratios ratios_for_level3(const Ledger::Entry& entry, void* function, const Trial& trial) {
  const Routine routine = parse_routine(entry.routine.data());
  SizesAndLetters shape(entry.shape.data());
  if (has_side(routine.family)) shape.sizes.pop_back();
  if (writes_triangle(routine.family)) shape.sizes.erase(shape.sizes.begin());
  CpuBlas blas;
  blas.is_ilp64 = entry.is_ilp64;
  blas.entries[index_of(routine.family, routine.type)] = function;
  const auto call = [&] { return make_call(routine, shape.sizes, shape.letters); };
  const auto estimate = [&] { return Level3(call(), blas).cpu_seconds(entry.host); };
  shape.cut_down(estimate, trial);
  Workload workload(blas);
  const Call& sample = workload.set(call());
  return ratios_of([&] { return time_call(blas, sample); }, estimate(), trial);
}

// Half of the eigenvalues of noise, since reordering a Schur form takes its time too.
template <class Real>
Index is_stable(const Real* value) {
  return *value < 0 ? 1 : 0;
}

lapack::Arguments selecting_stable_values(const lapack::Arguments& call, bool is_ilp64) {
  std::array<void*, lapack::most_arguments> addresses{};
  std::ranges::copy(call.addresses(), addresses.begin());
  call.symbol().for_each_parameter([&](const lapack::Parameter& parameter, std::size_t place) {
    if (parameter.kind != lapack::Kind::function) return;
    addresses[place] =
        is_single(call.type) ? reinterpret_cast<void*>(is_stable<float>) : reinterpret_cast<void*>(is_stable<double>);
  });
  return {call.symbol(), is_ilp64, addresses};
}

Ratios ratios_for_lapack(lapack::Symbol symbol, const Ledger::Entry& entry, void* function, const Trial& trial) {
  SizesAndLetters shape(entry.shape.data());
  const auto call = [&] { return make_lapack_call(symbol, shape.sizes, shape.letters); };
  const auto estimate = [&] { return lapack::LapackCall(call()).cpu_seconds(entry.host); };
  shape.cut_down(estimate, trial);
  // The time of an iteration depends on the spectrum, and noise has a usual one.
  const bool iterates = !lapack::LapackCall(call()).has_unique_answer();
  const lapack::Sample sample(call(), iterates ? lapack::Contents::general : lapack::Contents::scrambled, 0,
                              on_this_thread, entry.is_ilp64);
  const lapack::Arguments arguments = selecting_stable_values(sample.arguments(), entry.is_ilp64);
  const auto time = [&] {
    sample.fill();
    return time_lapack(function, arguments);
  };
  return ratios_of(time, estimate(), trial);
}

// The program may have given up root's rights before it named the file.
bool may_load(std::filesystem::path path) {
  for (struct stat facts{}; geteuid() == 0 && path.has_relative_path(); path = path.parent_path()) {
    if (lstat(path.c_str(), &facts) != 0 || facts.st_uid != 0) return false;
  }
  return true;
}

// Null unless the file still has a function of that name there.
void* load_function(const Ledger& ledger, Ledger::Code code, std::string_view name) {
  const auto* const file = std::ranges::find(ledger.files, code.file, &Ledger::File::key);
  if (code.file == 0 || file == ledger.files.end()) return nullptr;
  const std::filesystem::path path = std::filesystem::canonical(file->path.data());
  void* const library = may_load(path) ? dlopen(path.c_str(), RTLD_LAZY | RTLD_GLOBAL) : nullptr;
  link_map* map = nullptr;
  if (library == nullptr || dlinfo(library, RTLD_DI_LINKMAP, &map) != 0) return nullptr;
  void* const function = std::bit_cast<void*>(map->l_addr + code.offset);
  Dl_info info{};
  const bool is_symbol = dladdr(function, &info) != 0 && info.dli_saddr == function;
  return is_symbol && lower_case(info.dli_sname).find(name) != std::string::npos ? function : nullptr;
}

std::optional<double> measure(const Ledger& ledger, const Ledger::Entry& entry, int workers, int threads,
                              double seconds) {
  // The guest may be in this process too, or the provider under the CPU's LAPACK.
  unsetenv(ledger_variable);
  for (const char* const setting : {"LIFTBLAS_GPU", "LIFTBLAS_LOG", "LIFTBLAS_REQUIRE_GPU"}) setenv(setting, "off", 1);
  for (const std::string library : {"OPENBLAS", "MKL", "BLIS", "OMP"})
    setenv((library + "_NUM_THREADS").c_str(), std::to_string(threads).c_str(), 1);
  // The BLAS comes first, so that the LAPACK binds to it.
  load_function(ledger, entry.blas, "dgemm");
  void* const function = load_function(ledger, entry.on_cpu, entry.routine.data());
  if (function == nullptr) return {};
  const std::optional<lapack::Symbol> symbol = lapack::symbol_named(entry.routine.data());
  const auto ratios_for = [&](const Trial& trial) {
    return symbol ? ratios_for_lapack(*symbol, entry, function, trial) : ratios_for_level3(entry, function, trial);
  };
  // A small sample is a poor witness, since it fits the cache. It only tells how large a one there is time for.
  const double rough = median(ratios_for({seconds / 8, seconds / 32, workers}));
  // The mean, since a program pays for its stalls too.
  const Ratios ratios = ratios_for({seconds, seconds / rough, workers});
  return std::reduce(ratios.begin(), ratios.end()) / to_double(std::ssize(ratios));
}

}  // namespace

std::optional<double> measured_over_estimate(const Ledger& ledger, const Ledger::Entry& entry, double workers,
                                             double seconds) {
  constexpr unsigned most_seconds = 20;
  constexpr double suspect_ratio = 2;
  // Workers that want more cores than there are share them, at best without loss.
  const int cores = available_cores(local_rank()).threads;
  const int at_once = std::min(static_cast<int>(std::lround(workers)), cores);
  const int threads = std::min(entry.host.blas_threads, cores / at_once);
  const double crowding = workers * entry.host.blas_threads > cores ? workers * threads / cores : 1;
  // Whatever that library does, the report and the program's exit status must survive it.
  const auto ratio_with = [&](int thread_count, double budget) {
    return computed_in_child([&] { return measure(ledger, entry, at_once, thread_count, budget); }, most_seconds);
  };
  std::optional<double> ratio = ratio_with(threads, seconds);
  if (!ratio) return {};
  // On a busy machine threads wait whole time slices for each other. That does not grow with the call, so it must not
  // be scaled up from a sample. One thread has no such waits.
  if (threads > 1 && *ratio > suspect_ratio) {
    const std::optional<double> alone = ratio_with(1, seconds / 4);
    if (alone && *ratio > suspect_ratio * *alone) ratio = alone;
  }
  return crowding * *ratio;
}

}  // namespace liftblas::tool
