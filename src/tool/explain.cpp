#include <iostream>

#include "blas/cost.hpp"
#include "blas/level2.hpp"
#include "blas/level3.hpp"
#include "blas/symbols.hpp"
#include "cuda/deny_list.hpp"
#include "engine/device.hpp"
#include "gpu/keeping/kept_costs.hpp"
#include "router/router.hpp"
#include "scalapack/whole_call.hpp"
#include "system/text.hpp"
#include "tool/commands.hpp"
#include "tool/installation.hpp"
#include "tool/report.hpp"
#include "workload/call_text.hpp"
#include "workload/lapack_text.hpp"

namespace liftblas::tool {
namespace {

// The cards that the estimate is for.
struct Target {
  std::vector<Card> rates;
  std::string description;
  // Of a card that is not here.
  const KnownCard* known = nullptr;
  // Unless the user has named that card: why this machine's own cannot be used.
  std::string lack;
};

Target target_for(const std::string& card, const Settings& settings, const Profile* profile) {
  const auto imagined = [&](const KnownCard* known, const std::string& lack) -> Target {
    return {{describe_card(*known, settings.math)},
            "one " + std::string(known->name) + ", from its published figures",
            known,
            lack};
  };
  if (!card.empty()) return imagined(card_called(card), "");
  try {
    const Cards cards = choose_cards(server().cards(), settings, profile, local_rank());
    refuse_if_denied(cards.facts[0], settings.denied_drivers);
    return {cards.rates, cards.description()};
  } catch (const DeviceError& error) {
    return imagined(card_named(default_card), error.what());
  }
}

// What becomes of the call once its largest input has come back unchanged often enough.
struct IfKept {
  const char* why_untracked = nullptr;
  std::optional<double> seconds;
  Index repeats = 0;

  IfKept(const Operation& call, const Machine& machine, const Settings& settings, bool is_in_job) {
    const std::optional<HostBlock> input = call.largest_input();
    if (settings.keep == KeepMode::off || !input || bytes_of(*input) < least_kept_bytes || is_in_job ||
        !call.has_unique_answer())
      return;
    why_untracked = why_writes_are_untracked(settings);
    const KeptCosts costs(call, why_untracked == nullptr ? Proof::tracking : Proof::hash);
    const double needed = costs.repeats_that_pay(machine);
    if (std::isfinite(needed))
      std::tie(seconds, repeats) = std::pair(costs.gpu_seconds(machine, 1), static_cast<Index>(needed) + 1);
  }

  [[nodiscard]] Json json() const {
    return {{"gpu_seconds", seconds ? Json(*seconds) : Json()},
            {"repeats", seconds ? Json(repeats) : Json()},
            {"untracked", why_untracked != nullptr ? Json(why_untracked) : Json()}};
  }

  void add_rows(Table& rows) const {
    if (seconds)
      rows.push_back({"if kept", duration(*seconds) + " on the GPU, once its largest input has come back unchanged " +
                                     std::to_string(repeats) + " times"});
    if (why_untracked != nullptr) rows.push_back({"writes are not tracked", why_untracked});
  }
};

// A call of ScaLAPACK whose ranks share this host, and gather it on one card.
class GatheredCosts final : public Costs {
 public:
  GatheredCosts(const scalapack::WholeCall& call, Index least_size) : call_(call), least_size_(least_size) {}

  [[nodiscard]] bool has_work() const override { return least_size_ > 0; }
  [[nodiscard]] bool is_tiny() const override { return least_size_ < scalapack::least_size_to_vote; }
  [[nodiscard]] double cpu_seconds(const Host& host) const override { return call_.cpu_seconds(host); }
  [[nodiscard]] std::optional<double> gpu_seconds(const Machine& machine, int cards) const override {
    return cards == 1 ? call_.seconds_gathered(machine, true) : std::nullopt;
  }

 private:
  const scalapack::WholeCall& call_;
  Index least_size_;
};

// With `gathered`, it is the routine of ScaLAPACK's whose work `local` does.
int explain_route(const Operation& local, std::array<Index, 3> sizes, const ExplainOptions& options, bool as_json,
                  const GatheredCosts* gathered = nullptr) {
  const Costs& call = gathered != nullptr ? static_cast<const Costs&>(*gathered) : local;
  const std::string name = gathered != nullptr ? lower_case(options.routine) : std::string(local.name());
  Line title;
  local.describe(title << name);
  if (gathered != nullptr) title << ", with all ranks on this host";
  const Settings settings = load_settings().settings;
  const StoredProfile stored = stored_profile();
  const Profile* const profile = stored.profile ? &*stored.profile : nullptr;
  const Target target = target_for(options.card, settings, profile);
  const bool lacks_gpu = !target.lack.empty();

  const Machine machine{describe_this_host(profile), target.rates};
  const Situation at_first{.mode = settings.gpu, .needs_equal_bits = gathered != nullptr || is_in_mpi_job()};
  Situation later = at_first;
  later.has_started = true;
  Decision decision = decide(call, machine, later);
  const bool would_gain = means_gpu(decision.reason);
  if (lacks_gpu && (decision.gpu_seconds > 0 || decision.reason == Reason::no_memory)) decision.reason = Reason::no_gpu;
  const bool waits_for_start = !lacks_gpu && decide(call, machine, at_first).reason == Reason::start_up;
  const double on_cpu = call.has_work() ? call.cpu_seconds(machine.host) : 0;
  const double on_gpu = call.has_work() ? call.gpu_seconds(machine, decision.cards).value_or(0) : 0;
  const std::string route = means_gpu(decision.reason) ? "gpu" : "cpu";
  const Index calls_before_start =
      waits_for_start ? static_cast<Index>(start_up_seconds / (decision.cpu_seconds - decision.gpu_seconds)) : 0;
  const double saved = would_gain ? on_cpu - on_gpu : 0;
  const IfKept if_kept(local, machine, settings, at_first.needs_equal_bits);

  if (as_json) {
    const Json estimate = target.known == nullptr ? Json()
                                                  : Json{{"card", target.known->name},
                                                         {"gpu_seconds", on_gpu > 0 ? Json(on_gpu) : Json()},
                                                         {"estimated_seconds_saved", saved}};
    print_json({{"routine", name},
                {"m", sizes[0]},
                {"n", sizes[1]},
                {"k", sizes[2]},
                {"route", route},
                {"reason", name_of(decision.reason)},
                {"cpu_seconds", on_cpu},
                {"gpu_seconds", on_gpu > 0 && !lacks_gpu ? Json(on_gpu) : Json()},
                {"cards", means_gpu(decision.reason) ? decision.cards : 0},
                {"calls_before_start", calls_before_start},
                {"gpu", lacks_gpu ? target.lack : target.description},
                {"kept", if_kept.json()},
                {"estimate", estimate}});
    return success;
  }
  Table rows{{"call", std::string(title.text())},
             {"route", route + (means_gpu(decision.reason) && decision.cards > 1
                                    ? ", on " + std::to_string(decision.cards) + " cards"
                                    : "")},
             {"reason", std::string(name_of(decision.reason)) + ": " +
                            (decision.reason == Reason::no_gpu ? target.lack : explanation_of(decision.reason))},
             {"CPU estimate", duration(on_cpu) + " (" + name_of(cpu_library().blas.kind) + ", " +
                                  std::to_string(machine.host.blas_threads) + " threads)"},
             {"GPU estimate", (on_gpu > 0 ? duration(on_gpu) : "none") + " (" + target.description + ")"}};
  if (target.known != nullptr)
    rows.push_back({"it would save",
                    would_gain ? duration(saved) + " a call, by these estimates" : "nothing, by these estimates"});
  if_kept.add_rows(rows);
  if (waits_for_start)
    rows.push_back({"start-up", "a program's first " + std::to_string(calls_before_start) +
                                    " such calls stay on the CPU, until starting the GPU pays"});
  print_table(std::cout, rows);
  return success;
}

// The first matrix is m by n, and k is any further size.
std::array<Index, 3> three_sizes_of(const lapack::Arguments& arguments) {
  std::vector<Index> sizes = sizes_of(arguments);
  if (!arguments.has_size(lapack::M)) sizes.insert(sizes.begin(), arguments[lapack::N]);
  sizes.resize(3);
  return {sizes[0], sizes[1], sizes[2]};
}

int explain_scalapack(scalapack::Symbol symbol, const ExplainOptions& options, bool as_json) {
  const lapack::CpuSide cpu{&cpu_library().blas};
  const auto explain_whole = [&](const scalapack::WholeCall& call, std::array<Index, 3> sizes, Index least_size) {
    const GatheredCosts costs(call, least_size);
    return explain_route(*call.operation(), sizes, options, as_json, &costs);
  };
  if (const std::optional<lapack::Symbol> solver = solver_for(symbol)) {
    const lapack::Arguments shape = make_lapack_call(*solver, options.sizes, options.letters);
    const std::array<Index, 3> sizes = three_sizes_of(shape);
    return explain_whole({shape, cpu}, sizes, std::min(sizes[0], sizes[1]));
  }
  const Call call = make_call(parse_routine(options.routine.substr(1)), options.sizes, options.letters, options.beta);
  return explain_whole({call, cpu}, {call.m, call.n, call.k}, std::min({call.m, call.n, call.k}));
}

// Its sizes and letters are those of the level-3 call without the column.
int explain_level2(Routine routine, const ExplainOptions& options, bool as_json) {
  const bool is_general = routine.family == Family::gemm;
  const std::string name = level2_name_of(routine.family, routine.type).c_str();
  if (options.sizes.size() > (is_general ? 2 : 1))
    throw Failure(bad_usage, name + " takes the sizes " + (is_general ? "M N" : "N"));
  const Index rows = options.sizes.front(), cols = options.sizes.back();
  const bool is_turned = is_general && !options.letters.empty() && upper_case(options.letters)[0] != 'N';
  const std::vector<Index> sizes = is_general ? std::vector<Index>{is_turned ? cols : rows, 1, is_turned ? rows : cols}
                                              : std::vector<Index>{rows, 1};
  const Level2 call({make_call(routine, sizes, (is_general ? "" : "L") + options.letters, options.beta)},
                    cpu_library().blas);
  return explain_route(call, {rows, cols, 0}, options, as_json);
}

int explain_watched(const std::string& routine, const std::vector<Index>& sizes, bool as_json) {
  const std::string advice(way_round(routine));
  if (!as_json) {
    print_table(std::cout, {{"call", routine},
                            {"route", "cpu"},
                            {"reason", "not-offloaded: this routine never runs on the GPU"},
                            {"way round", advice}});
    return success;
  }
  print_json({{"routine", routine},
              {"m", sizes[0]},
              {"n", sizes[sizes.size() > 1 ? 1 : 0]},
              {"k", sizes.size() > 2 ? sizes[2] : 0},
              {"route", "cpu"},
              {"reason", "not-offloaded"},
              {"cpu_seconds", nullptr},
              {"gpu_seconds", nullptr},
              {"cards", 0},
              {"calls_before_start", 0},
              {"gpu", nullptr},
              {"estimate", nullptr},
              {"advice", advice}});
  return success;
}

}  // namespace

int list_routines() {
  for (int type = 0; type < type_count; ++type) {
    for (int family = 0; family < family_count; ++family) {
      if (exists(static_cast<Family>(family), static_cast<Type>(type)))
        std::cout << letter_of(static_cast<Type>(type)) << family_names[family] << "\n";
    }
    for (std::size_t row = 0; row < lapack::offloaded_rows; ++row) {
      if (const lapack::Symbol symbol{row, static_cast<Type>(type)}; symbol.exists())
        std::cout << symbol.name() << "\n";
    }
  }
  return success;
}

int explain(const ExplainOptions& options, bool as_json) {
  const std::string routine = lower_case(options.routine);
  if (!way_round(routine).empty()) return explain_watched(routine, options.sizes, as_json);
  if (const std::optional<Level2Symbol> symbol = level2_symbol(routine + "_"))
    return explain_level2(symbol->routine, options, as_json);
  if (const std::optional<scalapack::Symbol> symbol = scalapack::exported_as(routine + "_"))
    return explain_scalapack(*symbol, options, as_json);
  if (const std::optional<lapack::Symbol> symbol = lapack::symbol_named(routine)) {
    const lapack::Arguments arguments = make_lapack_call(*symbol, options.sizes, options.letters);
    return explain_route(lapack::LapackCall(arguments), three_sizes_of(arguments), options, as_json);
  }
  const Call call = make_call(parse_routine(options.routine), options.sizes, options.letters, options.beta);
  return explain_route(Level3(call, cpu_library().blas), {call.m, call.n, call.k}, options, as_json);
}

}  // namespace liftblas::tool
