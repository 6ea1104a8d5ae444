// Fits level 3's or LAPACK's cost model to recorded times, by what its routes would have cost. It needs no GPU.
#include <cmath>
#include <cstdio>
#include <regex>

#include "bench/recording.hpp"
#include "blas/cost.hpp"
#include "router/router.hpp"
#include "system/files.hpp"
#include "workload/call_text.hpp"
#include "workload/lapack_text.hpp"

namespace liftblas::bench {
namespace {

struct Estimates {
  double cpu = 0;
  std::optional<double> gpu;
};

template <class Model>
struct Parameter {
  const char* name;
  double& (*in)(Model&);
};

// Each of the two models has its parameters, and its estimates for a call.
#define NUMBER(name, value) Parameter<Model>{#name, [](Model& model) -> double& { return model.name; }},

struct Level3 {
  using Model = CostModel;
  static inline const std::vector parameters{
#include "blas/cost_model.inc"
  };

  explicit Level3(const std::string& text) : call(parse_call(text)) {}

  [[nodiscard]] Estimates estimates(const Machine& machine, const Model& model) const {
    return {cpu_seconds(call, machine.host, model), gpu_seconds(call, machine, 1, {}, model)};
  }

  Call call;
  bool is_tiny = false;
};

struct Lapack {
  using Model = lapack::CostModel;
  static inline const std::vector parameters{
#include "lapack/cost_model.inc"
  };

  explicit Lapack(const std::string& text) {
    const lapack::Arguments arguments = parse_lapack_call(text);
    const lapack::LapackCall call(arguments);
    effort = call.effort();
    type = arguments.type;
    is_tiny = call.is_tiny();
  }

  [[nodiscard]] Estimates estimates(const Machine& machine, const Model& model) const {
    return {cpu_seconds(effort, type, machine.host, model),
            gpu_seconds(effort, type, machine.host, machine.cards[0], model)};
  }

  lapack::Effort effort;
  Type type;
  bool is_tiny;
};

#undef NUMBER

// The recordings are from few hosts, so the fit is to CPUs that are this much faster.
constexpr double lead_of_other_hosts = 1.1;
// Against a gain that is missed by the same factor.
constexpr double weight_of_loss = 50;
constexpr double weight_of_estimates = 0.1;
// Holds the numbers that the recordings say little about.
constexpr double weight_of_change = 5e-3;
// Routes count as uncertain within this factor of the break-even, so that no call is fitted by a hair.
constexpr double blur = 1.1;

double square(double value) { return value * value; }

struct Score {
  double cost = 0;
  int calls = 0;
  int slower = 0;
  int near_best = 0;

  void add(const RecordedCall& recorded, const Estimates& estimates, bool is_tiny) {
    const double cpu = estimates.cpu, gpu = estimates.gpu.value_or(cpu);
    const double lead = is_tiny ? -INFINITY : std::log(cpu / std::max(gpu * safety_factor, least_gpu_seconds));
    const double chance_of_gpu = 1 / (1 + std::exp(-lead / std::log(blur)));
    const double fast_cpu = recorded.cpu_seconds / lead_of_other_hosts;
    const double gain = std::log(fast_cpu / recorded.gpu_seconds);
    cost += gain > 0 ? (1 - chance_of_gpu) * gain : -chance_of_gpu * gain * weight_of_loss;
    if (std::max(cpu, recorded.cpu_seconds) > least_gpu_seconds)
      cost += weight_of_estimates * (square(std::log(cpu / fast_cpu)) + square(std::log(gpu / recorded.gpu_seconds)));
    const double routed = lead > 0 ? recorded.gpu_seconds : recorded.cpu_seconds;
    ++calls;
    slower += routed > 1.1 * recorded.cpu_seconds ? 1 : 0;
    near_best += routed <= 1.5 * std::min(recorded.cpu_seconds, recorded.gpu_seconds) ? 1 : 0;
  }
};

template <class Kind>
class Fitter {
 public:
  using Model = typename Kind::Model;

  explicit Fitter(std::span<const std::string> paths) {
    for (const std::string& path : paths) {
      File& file = files_.emplace_back(File{path, read_recordings(path)});
      for (const Recording& recording : file.recordings) {
        for (const RecordedCall& call : recording.calls) file.calls.emplace_back(call.text);
      }
    }
  }

  // Returns the table with its new values.
  std::string refit(std::string table) const {
    Model model = fit();
    for (const File& file : files_) {
      const Score before = score_of(file, {}), after = score_of(file, model);
      std::printf("%s, %d calls: over 1.1x the CPU's time %d, were %d; within 1.5x of the better route %d, were %d\n",
                  file.path.c_str(), after.calls, after.slower, before.slower, after.near_best, before.near_best);
    }
    for (const auto& [name, in] : Kind::parameters) {
      std::ostringstream line;
      line.precision(3);
      line << "NUMBER(" << name << ", " << in(model) << ")";
      table = std::regex_replace(table, std::regex(std::string("NUMBER\\(") + name + ",.*"), line.str());
    }
    return table;
  }

 private:
  struct File {
    std::string path;
    std::vector<Recording> recordings;
    std::vector<Kind> calls;  // those of each recording in turn
  };

  static Score score_of(const File& file, const Model& model) {
    Score score;
    for (const Recording& recording : file.recordings) {
      for (const RecordedCall& recorded : recording.calls) {
        const Kind& call = file.calls[score.calls];
        score.add(recorded, call.estimates(recording.machine(), model), call.is_tiny);
      }
    }
    return score;
  }

  // A file weighs as the root of its calls, so that neither a long one nor a short one decides alone.
  [[nodiscard]] double cost_of(Model model) const {
    constexpr double calls_of_unit_weight = 200;
    double cost = 0;
    for (const File& file : files_) {
      const Score score = score_of(file, model);
      cost += score.cost / std::sqrt(score.calls * calls_of_unit_weight);
    }
    Model present;
    for (const auto& [name, in] : Kind::parameters)
      cost += weight_of_change * square(std::log(in(model) / in(present)));
    return cost;
  }

  // One number at a time, in ever smaller steps.
  [[nodiscard]] Model fit() const {
    Model best;
    double least = cost_of(best);
    for (const double step : {1.5, 1.2, 1.05}) {
      for (double before = INFINITY; least < before;) {
        before = least;
        for (const auto& [name, in] : Kind::parameters) {
          for (const double factor : {step, 1 / step}) {
            Model trial = best;
            in(trial) *= factor;
            if (const double cost = cost_of(trial); cost < least) std::tie(best, least) = std::tie(trial, cost);
          }
        }
      }
    }
    return best;
  }

  std::vector<File> files_;
};

void run(const std::vector<std::string>& arguments) {
  std::string table = arguments.size() < 2 ? "" : read_file(arguments[0]).value_or("");
  const auto names = [&](const char* name) { return table.find(std::string("NUMBER(") + name) != std::string::npos; };
  const bool is_lapack = names(Lapack::parameters[0].name);
  if (!is_lapack && !names(Level3::parameters[0].name))
    throw std::invalid_argument("usage: bench-fit src/{blas,lapack}/cost_model.inc RECORDING.tsv...");
  const auto paths = std::span(arguments).subspan(1);
  table = is_lapack ? Fitter<Lapack>(paths).refit(table) : Fitter<Level3>(paths).refit(table);
  if (!(std::ofstream(arguments[0]) << table << std::flush)) throw std::runtime_error("cannot write " + arguments[0]);
}

}  // namespace
}  // namespace liftblas::bench

int main(int argc, char** argv) try {
  liftblas::bench::run({argv + 1, argv + argc});
  return 0;
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 1;
}
