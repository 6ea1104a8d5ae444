// Fits a cost model to the recorded times, by what their routes would have cost. It needs no GPU, and reads nothing
// of the present values, so the recordings alone give the same table again.
#include <cmath>
#include <cstdio>
#include <future>
#include <random>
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
  double magnitude;
  double& (*in)(Model&);
};

// Each of the two models has its parameters, and its estimates for a call.
#define NUMBER(name, magnitude, value) \
  Parameter<Model>{#name, magnitude, [](Model& model) -> double& { return model.name; }},

struct Level3 {
  using Model = Level3Model;
  static constexpr const char *table = "src/blas/cost_model.inc", *recordings = "bench/recordings/level3";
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
  static constexpr const char *table = "src/lapack/cost_model.inc", *recordings = "bench/recordings/lapack";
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
// Besides, for a call that the GPU would have done 1.5 times as fast.
constexpr double weight_of_clear_miss = 0.5;
constexpr double weight_of_estimates = 0.1;
// Besides, for calls that are this long on the recorded cards. Slower cards have their break-even among them.
constexpr double long_seconds = 0.1, weight_of_long_call = 10;
// Holds the numbers that the recordings say little about.
constexpr double weight_of_magnitude = 1e-3;
// Routes count as uncertain within this factor of the break-even, so that no call is fitted by a hair.
constexpr double blur = 1.1;
constexpr std::size_t moves_a_number = 25;
constexpr unsigned searches = 6;

double square(double value) { return value * value; }

struct Score {
  double cost = 0;
  double misestimate = 0;
  int calls = 0;
  int slower = 0;
  int near_best = 0;

  void add(const RecordedCall& recorded, const Estimates& estimates, bool is_tiny) {
    const double cpu = estimates.cpu, gpu = estimates.gpu.value_or(cpu);
    ++calls;
    if (std::isinf(recorded.cpu_seconds)) {
      misestimate += weight_of_long_call * square(std::log(gpu / recorded.gpu_seconds));
      ++near_best;
      return;
    }
    const double lead = is_tiny ? -INFINITY : std::log(cpu / std::max(gpu * safety_factor, least_gpu_seconds));
    const double chance_of_gpu = 1 / (1 + std::exp(-lead / std::log(blur)));
    const double fast_cpu = recorded.cpu_seconds / lead_of_other_hosts;
    const double gain = std::log(fast_cpu / recorded.gpu_seconds);
    cost += gain > 0 ? (1 - chance_of_gpu) * gain : -chance_of_gpu * gain * weight_of_loss;
    if (recorded.cpu_seconds > 1.5 * recorded.gpu_seconds) cost += (1 - chance_of_gpu) * weight_of_clear_miss;
    if (std::max(cpu, recorded.cpu_seconds) > least_gpu_seconds)
      misestimate += (recorded.gpu_seconds > long_seconds ? weight_of_long_call : 1) *
                     (square(std::log(cpu / fast_cpu)) + square(std::log(gpu / recorded.gpu_seconds)));
    const double routed = lead > 0 ? recorded.gpu_seconds : recorded.cpu_seconds;
    slower += routed > 1.1 * recorded.cpu_seconds ? 1 : 0;
    near_best += routed <= 1.5 * std::min(recorded.cpu_seconds, recorded.gpu_seconds) ? 1 : 0;
  }
};

template <class Kind>
class Fitter {
 public:
  using Model = typename Kind::Model;

  // Returns the table with its new values.
  [[nodiscard]] std::string refit(std::string table) const {
    Model model = fit();
    const std::string held_out = std::string(Kind::recordings) + "/held-out";
    for (const std::vector<File>& files :
         {files_, file_exists(held_out) ? read_files(held_out) : std::vector<File>()}) {
      for (const File& file : files) {
        const Score before = score_of(file, {}), after = score_of(file, model);
        std::printf(
            "%s, %d calls: over 1.1x the CPU's time %d, were %d; within 1.5x of the better route %d, were %d; squared "
            "errors %.1f, were %.1f\n",
            file.path.c_str(), after.calls, after.slower, before.slower, after.near_best, before.near_best,
            after.misestimate, before.misestimate);
      }
    }
    for (const auto& [name, magnitude, in] : Kind::parameters) {
      std::ostringstream line;
      line.precision(3);
      line << "NUMBER(" << name << ", " << magnitude << ", " << in(model) << ")";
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

  static std::vector<File> read_files(const std::string& folder) {
    std::vector<File> files;
    for (const std::string& path : recordings_in(folder)) {
      File& file = files.emplace_back(File{path, read_recordings(path)});
      for (const Recording& recording : file.recordings) {
        for (const RecordedCall& call : recording.calls) file.calls.emplace_back(call.text);
      }
    }
    return files;
  }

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
      cost += (score.cost + weight_of_estimates * score.misestimate) / std::sqrt(score.calls * calls_of_unit_weight);
    }
    for (const auto& [name, magnitude, in] : Kind::parameters)
      cost += weight_of_magnitude * square(std::log(in(model) / magnitude));
    return cost;
  }

  // A seeded search from the numbers' magnitudes, in ever smaller steps. Two move at a time, since many make up for
  // each other.
  [[nodiscard]] Model search(unsigned seed) const {
    Model best;
    for (const auto& [name, magnitude, in] : Kind::parameters) in(best) = magnitude;
    double least = cost_of(best);
    std::minstd_rand random(seed);
    for (const double step : {3.0, 2.0, 1.5, 1.2, 1.1, 1.05}) {
      for (std::size_t move = 0; move < moves_a_number * Kind::parameters.size(); ++move) {
        Model trial = best;
        // Those of one kernel stand together.
        const std::size_t first = random() % Kind::parameters.size(),
                          second = (first + random() % 12) % Kind::parameters.size();
        for (const std::size_t index : {first, second})
          Kind::parameters[index].in(trial) *= std::array{step, 1 / step, 1.0}[random() % 3];
        // The margin keeps the last bits of a logarithm from deciding.
        if (const double cost = cost_of(trial); cost < least - 1e-9) std::tie(best, least) = std::tie(trial, cost);
      }
    }
    return best;
  }

  // Each search also fits some noise, which their geometric mean loses.
  [[nodiscard]] Model fit() const {
    std::vector<std::future<Model>> results;
    for (unsigned seed = 1; seed <= searches; ++seed)
      results.push_back(std::async(std::launch::async, &Fitter::search, this, seed));
    Model mean;
    for (const auto& [name, magnitude, in] : Kind::parameters) in(mean) = 1;
    for (std::future<Model>& result : results) {
      Model found = result.get();
      for (const auto& [name, magnitude, in] : Kind::parameters) in(mean) *= std::pow(in(found), 1.0 / searches);
    }
    return mean;
  }

  std::vector<File> files_ = read_files(Kind::recordings);
};

// Whether the table was that of the recordings.
template <class Kind>
bool refit(bool writes) {
  const std::string old = read_file(Kind::table).value_or(""), table = Fitter<Kind>().refit(old);
  if (writes && !(std::ofstream(Kind::table) << table << std::flush))
    throw std::runtime_error(std::string("cannot write ") + Kind::table);
  return table == old;
}

}  // namespace
}  // namespace liftblas::bench

int main(int argc, char** argv) try {
  using namespace liftblas::bench;
  const std::string_view model = argc > 1 ? argv[1] : "";
  const bool checks = argc == 3 && std::string_view(argv[2]) == "--check";
  if ((model != "level3" && model != "lapack") || (argc > 2 && !checks) || !liftblas::file_exists(Level3::table))
    throw std::invalid_argument("usage: bench-fit level3|lapack [--check], in the top folder of the source");
  const bool is_same = model == "level3" ? refit<Level3>(!checks) : refit<Lapack>(!checks);
  if (checks && !is_same) throw std::runtime_error("the table is not that of the recordings");
  return 0;
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 1;
}
