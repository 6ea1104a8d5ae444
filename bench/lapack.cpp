// liftblas's LAPACK beside its floor and the router's estimates, on the calls given as arguments. bench/run makes a
// table of its output.
#include <cstdio>

#include "bench/harness.hpp"
#include "bench/lapack_floor.hpp"
#include "bench/lapack_sweep.hpp"
#include "bench/resident.hpp"
#include "system/text.hpp"

namespace liftblas::bench {
namespace {

constexpr const char* usage =
    "usage: bench-lapack [--cpu] [--no-floor] [--general] [--half-rank] 'dgesv 8192' 'dsyevr 4096 VAL' ...\n"
    "       bench-lapack --sweep [--seconds=60] [--most-cpu-ms=50] [--general] [--half-rank] [dgesv zheevd ...]\n"
    "A call may also end with any of the words cpu, general and half-rank.";

using Words = std::vector<std::string>;

struct Choices {
  bool times_cpu = false;
  Contents contents;

  void take_from(Words& words, const std::string& prefix) {
    times_cpu |= std::erase(words, prefix + "cpu") > 0;
    contents.is_general |= std::erase(words, prefix + "general") > 0;
    contents.has_half_rank |= std::erase(words, prefix + "half-rank") > 0;
  }
};

double take_value(Words& words, const std::string& prefix, double otherwise) {
  const auto word = std::ranges::find_if(words, [&](const std::string& each) { return each.starts_with(prefix); });
  if (word == words.end()) return otherwise;
  const double value = std::stod(word->substr(prefix.size()));
  words.erase(word);
  return value;
}

class Table {
 public:
  Table(const LapackSides& sides, Choices choices, bool has_floor) : sides_(sides), choices_(choices) {
    if (has_floor) bus_ = measure_bus();
  }

  double measure(const std::string& name, benchmark::UserCounters& counters) {
    const std::vector<std::string_view> parts = split(name, " ");
    Words words(parts.begin(), parts.end());
    Choices choices = choices_;
    choices.take_from(words, "");
    std::string text;
    for (const std::string& word : words) text += word + " ";
    operands_.set(parse_shape(text), choices.contents);

    counters["cpu_estimate_ms"] = sides_.cpu_estimate(operands_.call()) * 1e3;
    counters["gpu_estimate_ms"] = sides_.gpu_estimate(operands_.call()) * 1e3;
    const std::optional<double> seconds = sides_.forced_seconds(operands_);
    if (!seconds) throw std::runtime_error("liftblas did not use the GPU");
    add_floor(name, counters);
    if (choices.times_cpu) {
      counters["cpu_ms"] = LapackSides::cpu_seconds(operands_) * 1e3;
      nap(0.15);  // until its threads stop spinning
    }
    return *seconds;
  }

 private:
  // Our own time is worth having without it.
  void add_floor(const std::string& name, benchmark::UserCounters& counters) try {
    if (!bus_) return;
    operands_.restore();
    const std::optional<Floor> floor = measure_floor(operands_);
    if (!floor) return;
    counters["resident_ms"] = floor->resident_seconds * 1e3;
    counters["floor_ms"] =
        (floor->bytes_up / bus_->up + floor->resident_seconds + floor->bytes_down / bus_->down) * 1e3;
  } catch (const std::runtime_error& error) {
    std::fprintf(stderr, "%s has no floor: %s\n", name.c_str(), error.what());
  }

  const LapackSides& sides_;
  Choices choices_;
  std::optional<BusRates> bus_;
  LapackOperands operands_;
};

int run(Words arguments) {
  const bool sweeps = std::erase(arguments, "--sweep") > 0;
  const bool has_floor = std::erase(arguments, "--no-floor") == 0;
  Choices choices;
  choices.take_from(arguments, "--");
  SweepOptions options{.contents = choices.contents};
  options.seconds = take_value(arguments, "--seconds=", options.seconds);
  options.most_cpu_seconds = take_value(arguments, "--most-cpu-ms=", options.most_cpu_seconds * 1e3) * 1e-3;
  if ((!sweeps && arguments.empty()) ||
      std::ranges::any_of(arguments, [](const std::string& word) { return word.starts_with('-'); }))
    throw std::runtime_error(usage);

  const LapackSides sides;
  if (sweeps) {
    options.routines = arguments;
    sweep(sides, options);
    return 0;
  }
  Table table(sides, choices, has_floor);
  for (const std::string& name : arguments)
    add_row(name, [&table, name](benchmark::UserCounters& counters) { return table.measure(name, counters); });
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
