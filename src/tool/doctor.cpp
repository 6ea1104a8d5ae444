#include <iostream>

#include "blas/self_test.hpp"
#include "fallback/binding/discovery.hpp"
#include "gpu/gpu.hpp"
#include "tool/alternatives.hpp"
#include "tool/commands.hpp"
#include "tool/installation.hpp"
#include "tool/lookup.hpp"
#include "tool/output.hpp"
#include "tool/subprocess.hpp"
#include "workload/lapack_text.hpp"

namespace liftblas::tool {
namespace {

// Preparing a step reads no data.
constexpr steps::Matrix any_square{nullptr, 32, 32, 32};

std::optional<std::string> why_unsupported(int ordinal, const auto& step) {
  std::string objection;
  const bool is_supported =
      Device(server(), 0, ordinal, 4096).prepare_step(AnyStep::of(step, Type::d), &objection).has_value();
  return is_supported ? std::nullopt : std::optional(objection);
}

class Examination {
 public:
  explicit Examination(const std::string& program) {
    note("library", "library", library_folder());
    // It throws if the libraries do not load.
    const Library library;
    const std::optional<Lookup> lookup = program.empty() ? std::nullopt : std::optional(look_up_blas(program));
    examine_system_libraries(!lookup && !is_python_package());
    examine_cpu_blas();
    examine_cpu_lapack();
    examine_gpu();
    examine_keeping();
    examine_profile();
    if (lookup) examine_program(program, *lookup);
    examine_settings();
  }

  [[nodiscard]] int report(bool as_json) const {
    if (as_json) {
      Json all = facts_;
      all["problems"] = problems_;
      print_json(all);
    } else {
      print_table(std::cout, rows_);
      std::cout << "\n";
      print_table(std::cout, setting_rows_);
      for (const Json& entry : problems_) {
        std::cout << "\nProblem: " << entry["problem"].get<std::string>()
                  << "\n    Fix: " << entry["fix"].get<std::string>() << "\n";
      }
      if (problems_.empty()) std::cout << "\nNo problem found.\n";
    }
    return problems_.empty() ? success : found_problem;
  }

 private:
  void note(const std::string& key, const std::string& label, const std::string& text) {
    facts_[key] = text;
    rows_.push_back({label, text});
  }

  void add_problem(const std::string& problem, const std::string& fix) {
    problems_.push_back({{"problem", problem}, {"fix", fix}});
  }

  // False if the loader finds another library by that name, as the alternatives say it should.
  bool is_ours_or_shadowed(const std::string& soname, const std::string& key_prefix) {
    const Selection selection = selection_of(soname);
    const std::string found = file_for_soname(soname);
    facts_[key_prefix + "alternatives"] = selection.json();
    rows_.push_back({soname + " selected", selection.text_or("none")});
    note(key_prefix + "loader_finds", "the loader finds", found.empty() ? "no " + soname : found);
    const bool is_shadowed = !selection.file.empty() && !found.empty() && found != real_path(selection.file);
    if (!is_shadowed || found == library_folder() + "/" + soname) return is_liftblas(found);
    add_problem(found + " shadows the alternative, " + selection.file,
                "take its folder off LD_LIBRARY_PATH, or remove that copy and run: sudo ldconfig");
    return true;
  }

  void examine_system_libraries(bool must_be_ours) {
    const bool has_blas = is_ours_or_shadowed("libblas.so.3", "");
    const bool has_lapack = is_ours_or_shadowed("liblapack.so.3", "lapack_");
    if (!must_be_ours || (has_blas && has_lapack)) return;
    add_problem(has_blas ? "liftblas is not the system's LAPACK, so solves and factorisations stay on the CPU"
                         : "liftblas is not switched on",
                "sudo liftblas enable, or for one program: liftblas run PROGRAM");
  }

  void examine_cpu_blas() {
    const Discovery discovery = discover_cpu_blas(loader_.settings.cpu_blas, false);
    if (discovery.library) cpu_blas_kind_ = name_of(discovery.library->blas.kind);
    note("cpu_blas", "CPU BLAS",
         discovery.library ? name_of(discovery.library->blas.kind) + (", " + discovery.library->path) : "none");
    if (!discovery.complaint.empty()) {
      add_problem(discovery.complaint,
                  discovery.library ? "correct or remove that setting" : "sudo apt install libopenblas0-pthread");
    } else if (discovery.library && discovery.library->blas.kind == CpuBlasKind::netlib &&
               loader_.settings.cpu_blas.empty()) {
      add_problem("the only CPU BLAS is Netlib's, which is slow", "sudo apt install libopenblas0-pthread");
    }
  }

  void examine_cpu_lapack() {
    const Discovery discovery = discover_cpu_lapack(loader_.settings.cpu_lapack, loader_.settings.cpu_blas, false);
    note("cpu_lapack", "CPU LAPACK", discovery.library ? discovery.library->path : "none");
    const char* const install = "sudo apt install libopenblas0-pthread";
    if (!discovery.complaint.empty())
      add_problem(discovery.complaint, discovery.library ? "correct or remove that setting" : install);
    if (const std::optional<std::string> reason = why_lapack_does_not_load())
      add_problem("liftblas's LAPACK cannot be loaded: " + *reason,
                  install + std::string(", or install liftblas again"));
  }

  // The text of the solver's row.
  std::string examine_solver(Gpu& gpu, int ordinal) {
    if (const auto reason = why_unsupported(ordinal, steps::Getrf{any_square})) {
      add_problem("products run on the GPU, but LAPACK's routines cannot: " + *reason, fix_here_for_missing_solver());
      return "missing";
    }
    gpu.start_now(std::array{lapack::LapackCall(parse_lapack_call("dgesv 1")).self_test()});
    if (gpu.state() != LIFTBLAS_READY) return "failed";
    // Debian's and Ubuntu's cuSOLVER is too old for it, so its lack is no problem that a user could fix.
    const auto reason = why_unsupported(ordinal, steps::Geev{any_square, nullptr, any_square});
    return reason ? "passed; geev stays on the CPU (" + *reason + ")" : "passed";
  }

  void examine_gpu() {
    facts_["cards"] = Json::array();
    std::string failure;
    std::string solver = "not tested";
    GpuFault fault = GpuFault::other;
    try {
      for (const liftblas_card& card : server().cards()) {
        if (facts_["cards"].empty()) note("driver", "driver", card.driver_version);
        rows_.push_back({"device " + std::to_string(facts_["cards"].size()),
                         std::string(card.name) + ", " + std::to_string(card.memory_bytes >> 20) +
                             " MiB, double at 1/" + std::to_string(card.fp64_ratio) + " of single"});
        facts_["cards"].push_back({{"name", card.name},
                                   {"memory_bytes", card.memory_bytes},
                                   {"compute_capability", card.compute_capability},
                                   {"fp64_ratio", card.fp64_ratio}});
      }
      const Cards chosen = choose_cards(server().cards(), loader_.settings, nullptr, {});
      for (const std::string& warning : chosen.warnings) add_problem(warning, "correct or remove that setting");
      Gpu gpu(loader_.settings, {.module_folder = library_folder()});
      gpu.start_now(std::array{product_self_test(Type::d), product_self_test(Type::s)});
      if (gpu.state() == LIFTBLAS_READY) solver = examine_solver(gpu, chosen.ordinals.front());
      if (gpu.state() != LIFTBLAS_READY) failure = gpu.state_text();
      fault = gpu.fault();
      note("self_test", "self-test", failure.empty() ? "passed" : "failed");
    } catch (const DeviceError& error) {
      failure = error.what();
      fault = error.fault();
      if (!facts_.contains("driver")) note("driver", "driver", "none that is usable");
      note("self_test", "self-test", "not run");
    }
    note("solver", "GPU solver", solver);
    if (!failure.empty()) add_problem("the GPU cannot be used: " + failure, fix_here(fault));
    if (loader_.settings.gpu == LIFTBLAS_GPU_OFF) add_problem("LIFTBLAS_GPU is off", "remove that setting");
  }

  void examine_keeping() {
    const KeepMode keep = loader_.settings.keep;
    const char* const refusal = why_writes_are_untracked(loader_.settings);
    note("keeping", "kept operands",
         keep == KeepMode::off ? "none, because LIFTBLAS_KEEP is off"
         : refusal == nullptr  ? "by their hash, and by tracking writes"
                               : std::string("by their hash alone, because ") + refusal);
  }

  void examine_profile() {
    const StoredProfile stored = stored_profile();
    note("profile", "tuning profile",
         stored.profile             ? user_config_file(profile_file)
         : stored.objection.empty() ? "none; liftblas tune makes one"
                                    : "ignored");
    if (!stored.objection.empty()) add_problem(stored.objection, "liftblas tune");
    if (!stored.profile) return;
    const Json& cards = facts_["cards"];
    if (!cards.empty() &&
        std::ranges::none_of(cards, [&](const Json& card) { return card["name"] == stored.profile->card; })) {
      add_problem(
          "the profile's card rates are ignored, because they were measured on another card, " + stored.profile->card,
          "liftblas tune");
    }
    if (cpu_blas_kind_ != stored.profile->cpu_blas) {
      add_problem("the profile's CPU rates are ignored, because they were measured with " + stored.profile->cpu_blas,
                  "liftblas tune");
    }
  }

  void examine_program(const std::string& program, const Lookup& lookup) {
    facts_["program"] = {{"subject", lookup.subject},
                         {"symbol", lookup.symbol},
                         {"library", lookup.library},
                         {"is_liftblas", lookup.is_liftblas},
                         {"lapack", lookup.lapack}};
    if (!lookup.library.empty())
      rows_.push_back({"program", lookup.subject + " gets " + lookup.symbol + " from " + lookup.library});
    if (!lookup.lapack.empty()) rows_.push_back({"its LAPACK", lookup.lapack});
    if (!lookup.is_liftblas && lookup.problem.empty()) {
      facts_["program"]["way_in"] = lookup.fix;
      rows_.push_back({"its way in", lookup.fix});
    } else if (!lookup.is_liftblas) {
      add_problem(lookup.problem, lookup.fix);
    } else if (!lookup.lapack.empty() && !is_liftblas(lookup.lapack)) {
      add_problem(lookup.subject + " has liftblas as its BLAS, but its LAPACK is " + lookup.lapack,
                  (is_python_package() ? "" : "sudo liftblas enable if that is the system's, or ") +
                      ("liftblas run " + program + " ..."));
    }
  }

  void examine_settings() {
    for (std::size_t i = 0; i < all_settings().size(); ++i) {
      const auto& [text, source] = loader_.origins[i];
      const std::vector<std::string> row{std::string(all_settings()[i].name), source.empty() ? "default" : source,
                                         source.empty() ? std::string(all_settings()[i].default_text) : text};
      facts_["settings"][row[0]] = {{"value", row[2]}, {"source", row[1]}};
      setting_rows_.push_back(row);
    }
    for (const std::string& warning : loader_.warnings) add_problem(warning, "correct or remove that setting");
  }

  SettingsLoader loader_ = load_settings();
  std::string cpu_blas_kind_;
  Json facts_{{"version", LIFTBLAS_VERSION}};
  Table rows_{{"version", LIFTBLAS_VERSION}};
  Table setting_rows_{{"setting", "source", "value"}};
  Json problems_ = Json::array();
};

}  // namespace

int doctor(const std::string& program, bool as_json) { return Examination(program).report(as_json); }

}  // namespace liftblas::tool
