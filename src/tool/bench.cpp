#include <iostream>

#include "system/text.hpp"
#include "tool/commands.hpp"
#include "tool/installation.hpp"
#include "tool/output.hpp"
#include "tool/residual_check.hpp"
#include "workload/call_text.hpp"
#include "workload/lapack_library.hpp"
#include "workload/lapack_text.hpp"
#include "workload/workload.hpp"

namespace liftblas::tool {
namespace {

struct Timing {
  Index size = 0;
  double cpu = 0;
  double routed = 0;
  double forced = 0;  // on the GPU; 0 if the calls did not all get there
  bool took_gpu = false;
};

struct Series {
  std::string routine;
  std::vector<Timing> timings;

  // The least size from which the GPU won every time; 0 if it lost the last.
  [[nodiscard]] Index break_even() const {
    Index size = 0;
    for (auto timing = timings.rbegin(); timing != timings.rend() && timing->forced > 0 && timing->forced < timing->cpu;
         ++timing)
      size = timing->size;
    return size;
  }
};

std::vector<std::string> routines_in(const BenchOptions& options) {
  for (const std::string& type : options.types) {
    if (type.size() != 1 || type.find_first_of("sdcz") != 0)
      throw Failure(bad_usage, "there is no type " + type + "; the types are s, d, c, z");
  }
  std::vector<std::string> routines;
  const auto add = [&](const std::string& name) {
    if (!lapack::symbol_named(name)) parse_routine(name);
    routines.push_back(name);
  };
  for (const std::string& given : options.routines) {
    const std::string name = lower_case(given);
    if (std::ranges::count(family_names, name) == 0 && std::ranges::count(lapack_names(), name) == 0) {
      add(name);
    } else {
      for (const std::string& type : options.types) add(type + name);
    }
  }
  return routines;
}

class Timer {
 public:
  explicit Timer(int runs) : runs_(runs) {}

  Timing measure(const std::string& routine, Index size) {
    const std::optional<lapack::Symbol> symbol = lapack::symbol_named(routine);
    Timing timing = symbol ? measure_lapack(make_lapack_call(*symbol, std::array{size}))
                           : measure_blas(make_call(parse_routine(routine), std::array{size}));
    timing.size = size;
    if (has_gpu_) nap(0.12);  // until OpenBLAS's threads stop spinning
    return timing;
  }

  [[nodiscard]] bool has_gpu() const { return has_gpu_; }
  [[nodiscard]] std::string gpu() const { return library_.status_reason(); }

 private:
  using Timed = LapackLibrary::Timed;

  Timing measure_blas(const Call& shape) {
    const Call& call = workload_.set(shape);
    const auto checked_on = [&](const CpuBlas& blas, const std::string& who) {
      if (!workload_.run_checked([&](const Call& checked) { run_on_cpu(blas, checked); },
                                 settings_.math.value_or(LIFTBLAS_MATH_EMULATED)))
        throw Failure(found_problem, who + " got a wrong result in " + name_of(call).c_str());
      return repeat([&] {
        const std::uint64_t before = library_.gpu_calls();
        const double seconds = time_call(blas, call);
        return Timed{seconds, library_.gpu_calls() > before};
      });
    };
    Timing timing = measure_ours([&] { return checked_on(library_.blas(), "liftblas"); });
    timing.cpu = checked_on(cpu_library().blas, "the CPU BLAS").seconds;
    return timing;
  }

  Timing measure_lapack(const lapack::Arguments& shape) {
    const LapackLibrary& lapack = lapack_ ? *lapack_ : lapack_.emplace(provider_folder());
    const lapack::Sample sample(shape);
    if (has_gpu_ && verdict_on(sample) == Verdict::wrong)
      throw Failure(found_problem, "liftblas got a wrong result in " + std::string(shape.symbol().name()));
    const auto once = [&] {
      sample.fill();
      return lapack.time(sample.arguments());
    };
    const auto warm = [&] {
      once();
      return repeat(once);
    };
    Timing timing = measure_ours(warm);
    library_.set_mode(LIFTBLAS_GPU_OFF);
    timing.cpu = warm().seconds;
    library_.set_mode(LIFTBLAS_GPU_EAGER);
    return timing;
  }

  Verdict verdict_on(const lapack::Sample& sample) {
    const Cards cards = choose_cards(server().cards(), settings_, nullptr, {});
    Engine& engine = engine_ ? *engine_ : engine_.emplace(server(), pool_, std::vector{cards.ordinals[0]});
    const Verdict verdict = check_residual(engine, sample, cards.rates[0].memory_bytes,
                                           {.threads = describe_this_host(nullptr).copy_threads, .math = cards.math});
    engine.release_memory();
    return verdict;
  }

  Timing measure_ours(FunctionRef<Timed()> time) {
    Timing timing;
    if (has_gpu_) {
      library_.set_mode(LIFTBLAS_GPU_ALWAYS);
      if (const Timed forced = time(); forced.took_gpu) timing.forced = forced.seconds;
      library_.set_mode(LIFTBLAS_GPU_EAGER);
    }
    const Timed routed = time();
    timing.routed = routed.seconds;
    timing.took_gpu = routed.took_gpu;
    return timing;
  }

  // The median, and whether every run went to the GPU.
  [[nodiscard]] Timed repeat(FunctionRef<Timed()> once) const {
    std::vector<double> seconds;
    bool took_gpu = true;
    while (std::ssize(seconds) < runs_) {
      Progress::check_interrupt();
      const Timed timed = once();
      seconds.push_back(timed.seconds);
      took_gpu &= timed.took_gpu;
    }
    return {median(seconds), took_gpu};
  }

  int runs_;
  Settings settings_ = load_settings().settings;
  Library library_;
  bool has_gpu_ = library_.start_gpu();
  Workload workload_{cpu_library().blas};
  // These wait for the first LAPACK routine.
  std::optional<LapackLibrary> lapack_;
  CopyPool pool_;
  std::optional<Engine> engine_;
};

Json to_json(const Series& series) {
  Json timings = Json::array();
  for (const Timing& timing : series.timings) {
    timings.push_back({{"size", timing.size},
                       {"cpu_seconds", timing.cpu},
                       {"liftblas_seconds", timing.routed},
                       {"gpu_seconds", timing.forced > 0 ? Json(timing.forced) : Json()},
                       {"route", timing.took_gpu ? "gpu" : "cpu"}});
  }
  return {{"routine", series.routine},
          {"break_even", series.break_even() > 0 ? Json(series.break_even()) : Json()},
          {"sizes", timings}};
}

void print(const Series& series, bool has_gpu) {
  double best_gain = 4;
  for (const Timing& timing : series.timings) best_gain = std::max(best_gain, timing.cpu / timing.routed);
  Table rows{{}, {series.routine, "CPU", "liftblas", "route"}};
  for (const Timing& timing : series.timings) {
    const double gain = timing.cpu / timing.routed;
    rows.push_back(
        {std::to_string(timing.size), duration(timing.cpu), duration(timing.routed), timing.took_gpu ? "gpu" : "cpu"});
    // Between two runs on the CPU there is only noise.
    if (timing.took_gpu)
      rows.back().insert(rows.back().end(), {fixed(gain, 1) + "x", bar(std::max(gain / best_gain, 1.0 / 32), 32)});
  }
  if (std::ranges::any_of(series.timings, &Timing::took_gpu)) rows[1].emplace_back("gain");
  print_table(std::cout, rows);
  if (!has_gpu) return;
  const Index size = series.break_even();
  std::cout << "break-even: "
            << (size > 0 ? "the GPU is faster from size " + std::to_string(size) : "none at these sizes") << "\n";
}

}  // namespace

int bench(const BenchOptions& options, bool as_json) {
  // The times are from host memory, though the operands repeat.
  setenv("LIFTBLAS_KEEP", "off", 1);
  const std::vector<std::string> routines = routines_in(options);
  std::vector<Index> sizes = options.sizes;
  std::ranges::sort(sizes);
  const std::string cpu_blas = cpu_library().path;
  std::vector<Series> all;
  std::string gpu;
  bool has_gpu = false;
  {
    const Progress progress;
    Timer timer(options.runs);
    double done = 0;
    for (const std::string& routine : routines) {
      Series& series = all.emplace_back(Series{routine});
      for (const Index size : sizes) {
        progress.show(done++ / static_cast<double>(routines.size() * sizes.size()),
                      routine + " " + std::to_string(size));
        series.timings.push_back(timer.measure(routine, size));
      }
    }
    gpu = timer.gpu();
    has_gpu = timer.has_gpu();
  }
  if (as_json) {
    Json results = Json::array();
    for (const Series& series : all) results.push_back(to_json(series));
    print_json({{"cpu_blas", cpu_blas}, {"gpu", gpu}, {"runs", options.runs}, {"routines", results}});
  } else {
    print_table(std::cout, {{"CPU BLAS", cpu_blas}, {"GPU", gpu}});
    for (const Series& series : all) print(series, has_gpu);
  }
  return success;
}

}  // namespace liftblas::tool
