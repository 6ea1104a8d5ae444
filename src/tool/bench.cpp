#include <iostream>

#include "system/text.hpp"
#include "tool/commands.hpp"
#include "tool/installation.hpp"
#include "tool/output.hpp"
#include "workload/call_text.hpp"
#include "workload/workload.hpp"

namespace liftblas::tool {
namespace {

struct Timing {
  Index size = 0;
  double cpu = 0;
  double routed = 0;
  double forced = 0;  // on the GPU; 0 if there is none
  bool took_gpu = false;
};

struct Series {
  Routine routine;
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

std::vector<Routine> routines_in(const BenchOptions& options) {
  for (const std::string& type : options.types) {
    if (type.size() != 1 || type.find_first_of("sdcz") != 0)
      throw Failure(bad_usage, "there is no type " + type + "; the types are s, d, c, z");
  }
  std::vector<Routine> routines;
  for (const std::string& name : options.routines) {
    if (std::ranges::count(family_stems, name) == 0) {
      routines.push_back(parse_routine(name));
    } else {
      for (const std::string& type : options.types) routines.push_back(parse_routine(type + name));
    }
  }
  return routines;
}

class Timer {
 public:
  explicit Timer(int runs) : runs_(runs) {}

  Timing measure(Routine routine, Index size) {
    workload_.set(make_call(routine, std::array{size}));
    Timing timing{size};
    if (has_gpu_) {
      library_.set_mode(LIFTBLAS_GPU_ALWAYS);
      timing.forced = time(library_.blas(), "liftblas");
      library_.set_mode(LIFTBLAS_GPU_EAGER);
    }
    const std::uint64_t before = library_.gpu_calls();
    timing.routed = time(library_.blas(), "liftblas");
    timing.took_gpu = library_.gpu_calls() > before;
    timing.cpu = time(cpu_library().blas, "the CPU BLAS");
    if (has_gpu_) nap(0.12);  // until OpenBLAS's threads stop spinning
    return timing;
  }

  [[nodiscard]] std::string gpu() const { return library_.status_reason(); }

 private:
  double time(const CpuBlas& blas, const std::string& who) {
    if (!workload_.run_checked([&](const Call& call) { run_on_cpu(blas, call); }, math_)) {
      throw Failure(found_problem, who + " got a wrong result in " + name_of(workload_.call()).c_str());
    }
    std::vector<double> seconds;
    while (std::ssize(seconds) < runs_) {
      Progress::check_interrupt();
      seconds.push_back(time_call(blas, workload_.call()));
    }
    return median(seconds);
  }

  int runs_;
  liftblas_math math_ = load_settings().settings.math;
  Library library_;
  bool has_gpu_ = library_.start_gpu();
  Workload workload_{cpu_library().blas};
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
  return {{"routine", name_of(series.routine.family, series.routine.type).c_str()},
          {"break_even", series.break_even() > 0 ? Json(series.break_even()) : Json()},
          {"sizes", timings}};
}

void print(const Series& series) {
  double best_gain = 4;
  for (const Timing& timing : series.timings) best_gain = std::max(best_gain, timing.cpu / timing.routed);
  Table rows{{},
             {name_of(series.routine.family, series.routine.type).c_str(), "CPU BLAS", "liftblas", "route", "gain"}};
  for (const Timing& timing : series.timings) {
    const double gain = timing.cpu / timing.routed;
    rows.push_back({std::to_string(timing.size), duration(timing.cpu), duration(timing.routed),
                    timing.took_gpu ? "gpu" : "cpu", fixed(gain, 1) + "x",
                    bar(std::max(gain / best_gain, 1.0 / 32), 32)});
  }
  print_table(std::cout, rows);
  const Index size = series.break_even();
  std::cout << "break-even: "
            << (size > 0 ? "the GPU is faster from size " + std::to_string(size) : "none at these sizes") << "\n";
}

}  // namespace

int bench(const BenchOptions& options, bool as_json) {
  const std::vector<Routine> routines = routines_in(options);
  std::vector<Index> sizes = options.sizes;
  std::ranges::sort(sizes);
  const std::string cpu_blas = cpu_library().path;
  std::vector<Series> all;
  std::string gpu;
  {
    const Progress progress;
    Timer timer(options.runs);
    double done = 0;
    for (const Routine routine : routines) {
      Series& series = all.emplace_back(Series{routine});
      for (const Index size : sizes) {
        progress.show(done++ / static_cast<double>(routines.size() * sizes.size()),
                      name_of(routine.family, routine.type).c_str() + (" " + std::to_string(size)));
        series.timings.push_back(timer.measure(routine, size));
      }
    }
    gpu = timer.gpu();
  }
  if (as_json) {
    Json results = Json::array();
    for (const Series& series : all) results.push_back(to_json(series));
    print_json({{"cpu_blas", cpu_blas}, {"gpu", gpu}, {"runs", options.runs}, {"routines", results}});
  } else {
    print_table(std::cout, {{"CPU BLAS", cpu_blas}, {"GPU", gpu}});
    for (const Series& series : all) print(series);
  }
  return success;
}

}  // namespace liftblas::tool
