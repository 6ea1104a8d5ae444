#include <CLI/CLI.hpp>
#include <cstring>
#include <iostream>
#include <regex>

#include "tool/commands.hpp"
#include "tool/installation.hpp"
#include "tool/output.hpp"

namespace liftblas::tool {
namespace {

// CLI11 would read 010 as 8, and let nan through any range.
const CLI::Validator decimal(
    [](std::string& text) {
      std::smatch parts;
      if (!std::regex_match(text, parts, std::regex(R"(([-+]?)0*((\d+\.?\d*|\.\d+)([eE][-+]?\d{1,2})?))")))
        return text + " is not a decimal number";
      text = parts.str(1) + parts.str(2);
      return std::string();
    },
    "");

class CommandLine {
 public:
  CommandLine() {
    app_.set_version_flag("--version", "liftblas " LIFTBLAS_VERSION);
    app_.add_flag("--json", as_json_, "Print JSON instead of tables");
    app_.require_subcommand(0, 1);
    add_diagnosis();
    add_measurements();
    add_internal_commands();
    add("enable", "Make liftblas the system's BLAS and LAPACK (needs root)",
        [this] { return switch_system_blas(true, as_json_); });
    add("disable", "Bring back the system's earlier BLAS and LAPACK (needs root)",
        [this] { return switch_system_blas(false, as_json_); });
  }

  int execute(std::vector<std::string> words) {
    take_command_to_run(words);
    std::ranges::reverse(words);  // as CLI11 wants them
    try {
      app_.parse(words);
      if (!action_) throw Failure(bad_usage, "a command is needed\n" + app_.help());
      if (!devices_.empty()) choose_devices(devices_);
      return flushed(action_());
    } catch (const CLI::ParseError& error) {
      if (error.get_exit_code() == 0) return flushed(app_.exit(error));
      return report(bad_usage, error.what() + (app_.get_subcommands().empty() ? "\n" + app_.help() : "; see --help"));
    } catch (const Failure& failure) {
      return report(failure.status, failure.what());
    } catch (const std::invalid_argument& error) {
      return report(bad_usage, error.what());
    } catch (const std::bad_alloc&) {
      return report(found_problem, "there is not enough memory for matrices of that size");
    } catch (const std::exception& error) {
      return report(found_problem, error.what());
    }
  }

 private:
  CLI::App& add(const std::string& name, const std::string& description, const std::function<int()>& action) {
    CLI::App& command = *app_.add_subcommand(name, description);
    command.add_flag("--json", as_json_, "Print JSON instead of tables");
    return *command.callback([this, action] { action_ = action; });
  }

  void add_diagnosis() {
    CLI::App& examiner = add("doctor", "Check the set-up and a program, and say how to fix what is wrong",
                             [this] { return doctor(command_.empty() ? "" : command_[0], as_json_); });
    CLI::App& runner = add("run", "Run one program on liftblas", [this] { return run(command_, run_, as_json_); });
    // A command line of run's serves for doctor as it is.
    for (CLI::App* command : {&examiner, &runner}) {
      const char* const group = command == &runner ? "Options" : "";
      command->add_flag("--summary", run_.with_summary, "Report afterwards what liftblas did for the program")
          ->group(group);
      command->add_option("--card", run_.card, "Report what that card would save, such as 'RTX 4090'")->group(group);
      command->add_flag("--require-gpu", run_.requires_gpu, "Fail at once unless the GPU starts")->group(group);
      command->add_flag("--huge-pages", run_.wants_huge_pages, "Ask malloc for huge pages, which can take more memory")
          ->group(group);
      command
          ->add_flag_callback(
              "--no-huge-pages", [this] { run_.wants_huge_pages = false; }, "The default")
          ->group(group);
      command->add_option("COMMAND", command_, "The program and its arguments");
    }
    CLI::App& explainer =
        add("explain", "Say which route a call takes, and why", [this] { return explain(explain_, as_json_); });
    explainer.add_option("ROUTINE", explain_.routine, "Such as dgemm or dgesv")->required();
    explainer
        .add_option("SIZES", explain_.sizes, "M N K for gemm, N K for syrk, M N for trsm, N NRHS for gesv, or only one")
        ->required()
        ->transform(decimal)
        ->check(CLI::Range(Index{0}, Index{1} << 40));
    explainer.add_option("--options", explain_.letters, "The routine's letters in its order, such as TN or RUNN");
    explainer.add_option("--beta", explain_.beta, "Any but 0 makes the result an input too")->transform(decimal);
    explainer.add_option("--card", explain_.card, "Estimate for that card, such as 'RTX 4090'");
  }

  void add_internal_commands() {
    CLI::App& reporter = add("report", "", [this] { return report_between(report_); });
    reporter.group("");
    reporter.add_option("SUBJECT", report_.subject);
    reporter.add_option("BEGIN", report_.begin);
    reporter.add_option("END", report_.end);
    reporter.add_option("--card", report_.card);
    add("routines", "", list_routines).group("");
  }

  void add_measurements() {
    const CLI::Range sizes(Index{1}, Index{1} << 20);
    CLI::App& bencher = add("bench", "Time the CPU against liftblas", [this] { return bench(bench_, as_json_); });
    bencher.add_option("--routine", bench_.routines, "Such as gemm,trsm,gesv or zherk")
        ->delimiter(',')
        ->capture_default_str();
    bencher.add_option("--type", bench_.types, "Any of s, d, c and z")->delimiter(',')->capture_default_str();
    bencher.add_option("--size", bench_.sizes, "Orders of the matrices")
        ->delimiter(',')
        ->transform(decimal)
        ->check(sizes)
        ->capture_default_str();
    bencher.add_option("--runs", bench_.runs, "Calls to take the median of")
        ->transform(decimal)
        ->check(CLI::Range(1, 100000))
        ->capture_default_str();
    CLI::App& stresser =
        add("stress", "Load a card and check every result", [this] { return stress(stress_, as_json_); });
    stresser.add_option("--seconds", stress_.seconds, "For how long")
        ->transform(decimal)
        ->check(CLI::Range(0.0, 1e9))
        ->capture_default_str();
    stresser.add_option("--memory", stress_.memory_percent, "Percent of the card's free memory to go through")
        ->transform(decimal)
        ->transform([](std::string text) { return text.erase(text.find_last_not_of('%') + 1); })
        ->check(CLI::Range(0.1, 100.0))
        ->capture_default_str();
    stresser.add_option("--size", stress_.size, "Order of the matrices, if they fit")
        ->transform(decimal)
        ->check(sizes)
        ->capture_default_str();
    CLI::App& tuner = add("tune", "Measure this machine for the router", [this] { return tune(as_json_); });
    for (CLI::App* command : {&bencher, &stresser, &tuner})
      command->add_option("--device", devices_, "A card's number, a list, or all");
  }

  // What follows `run` or `doctor` and its flags is another program's business, whatever it looks like.
  void take_command_to_run(std::vector<std::string>& words) {
    const auto is_flag = [](const std::string& word) { return word != "--" && word.starts_with('-'); };
    auto word = std::ranges::find_if_not(words, is_flag);
    if (word == words.end() || (*word != "run" && *word != "doctor")) return;
    const bool is_doctor = *word == "doctor";
    do ++word;
    while (word != words.end() && (is_flag(*word) || word[-1] == "--card"));
    command_.assign(word != words.end() && *word == "--" ? word + 1 : word, words.end());
    words.erase(word, words.end());
    // doctor does not run it, so the flag can only be meant for us.
    if (is_doctor && command_.size() > 1 && command_.back() == "--json") words.emplace_back("--json");
  }

  static int flushed(int status) {
    if (std::cout.flush()) return status;
    std::cerr << "liftblas: cannot write the output: " << std::strerror(errno) << "\n";
    return found_problem;
  }

  [[nodiscard]] int report(int status, const std::string& message) const {
    std::cerr << "liftblas: " << message << "\n";
    if (as_json_) print_json({{"error", message}});
    return status;
  }

  CLI::App app_{"liftblas runs large matrix products and factorisations on the GPU.", "liftblas"};
  std::function<int()> action_;
  bool as_json_ = false;
  RunFlags run_;
  ReportOptions report_;
  std::string devices_;
  std::vector<std::string> command_;
  ExplainOptions explain_;
  BenchOptions bench_;
  StressOptions stress_;
};

}  // namespace
}  // namespace liftblas::tool

// NOLINTNEXTLINE(bugprone-exception-escape)
int main(int argc, char** argv) { return liftblas::tool::CommandLine().execute({argv + 1, argv + argc}); }
