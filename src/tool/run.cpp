#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <filesystem>
#include <iostream>

#include "blas/self_test.hpp"
#include "gpu/gpu.hpp"
#include "gpu/launch.hpp"
#include "system/clock.hpp"
#include "system/files.hpp"
#include "system/log.hpp"
#include "system/text.hpp"
#include "tool/commands.hpp"
#include "tool/installation.hpp"
#include "tool/lookup.hpp"
#include "tool/report.hpp"
#include "tool/subprocess.hpp"
#include "tool/supervisor.hpp"

namespace liftblas::tool {
namespace {

void add_to_list(const char* variable, const std::string& entries, bool at_front) {
  const std::string old = environment(variable);
  setenv(variable, (old.empty() ? entries : at_front ? entries + ":" + old : old + ":" + entries).c_str(), 1);
}

void preload_guest() {
  const std::string preloads = environment("LD_PRELOAD");
  if (std::ranges::any_of(split(preloads, ": "), is_guest)) return;
  const std::string folder = library_folder();
  if (folder.find(':') != std::string::npos)
    throw Failure(found_problem, "the loader cannot preload from " + folder + "; move it to a path without a colon");
  // The loader expands this, as cmake/fronts.cmake explains. A copy of the installation may have lost its links.
  const std::string home = file_exists(folder + "/guest/x86_64/" + guest_file) ? folder + "/guest/$PLATFORM" : folder;
  if (folder.find(' ') == std::string::npos) return add_to_list("LD_PRELOAD", home + "/" + guest_file, false);
  // LD_PRELOAD splits at blanks, and the library path does not.
  add_to_list("LD_LIBRARY_PATH", home, true);
  add_to_list("LD_PRELOAD", guest_file, false);
}

// AddressSanitizer refuses to start behind any preload, though the guest replaces nothing of its.
void let_sanitized_programs_start() {
  if (environment("ASAN_OPTIONS").find("verify_asan_link_order") == std::string::npos)
    add_to_list("ASAN_OPTIONS", "verify_asan_link_order=0", false);
}

bool can_ask_for_huge_pages() {
  const std::string policy = read_file("/sys/kernel/mm/transparent_hugepage/enabled").value_or("");
  return policy.find("[madvise]") != std::string::npos &&
         environment("GLIBC_TUNABLES").find("glibc.malloc.hugetlb=") == std::string::npos;
}

// Octave and R make a fresh matrix for each result, and its page faults take longer than the GPU does.
double seconds_in_small_pages(const rusage& usage) {
  constexpr long least_peak_kib = 128 << 10;
  constexpr double most_seconds_a_fault = 2e-6;
  if (usage.ru_maxrss < least_peak_kib || !can_ask_for_huge_pages()) return 0;
  return std::min(static_cast<double>(usage.ru_stime.tv_sec) + 1e-6 * static_cast<double>(usage.ru_stime.tv_usec),
                  static_cast<double>(usage.ru_minflt) * most_seconds_a_fault);
}

// Its idle threads spin for 2 to the power of this many cycles, on the cores that our copies need. Its own 28 is a
// tenth of a second, and this is 2 ms. With less, waking them would show in a program's time.
void let_openblas_sleep_sooner() {
  if (environment("OPENBLAS_THREAD_TIMEOUT").empty()) setenv("OPENBLAS_THREAD_TIMEOUT", "22", 1);
}

// Collects the log of all the command's processes, which would get in the way of JSON.
class Warnings {
 public:
  Warnings() {
    if (close(mkstemp(path_.data())) != 0) throw Failure(found_problem, "cannot write to " + folder_of(path_));
    setenv("LIFTBLAS_LOG_FILE", path_.c_str(), 1);
  }

  [[nodiscard]] Json take() const {
    const std::string log = read_file(path_, std::size_t{1} << 30).value_or("");
    unlink(path_.c_str());
    Json warnings = Json::array();
    for (const std::string_view line : split(log, "\n")) {
      if (line.starts_with(warning_prefix)) warnings.push_back(line.substr(warning_prefix.size()));
    }
    return warnings;
  }

 private:
  std::string path_ = std::filesystem::absolute(std::filesystem::temp_directory_path()) / "liftblas-log-XXXXXX";
};

void require_gpu(const Settings& settings) {
  Gpu gpu(settings, {.module_folder = library_folder(), .place = local_rank()});
  if (settings.gpu == LIFTBLAS_GPU_OFF)
    throw Failure(no_gpu, std::string("a GPU is required, but ") + explanation_of(Reason::off));
  gpu.start_now(std::array{product_self_test(Type::d)});
  if (gpu.state() != LIFTBLAS_READY)
    throw Failure(no_gpu,
                  std::string("a GPU is required, but ") + gpu.state_text() + ". Fix: " + fix_here(gpu.fault()));
}

int run_with_summary(const std::vector<std::string>& command, const KnownCard* card, bool as_json) {
  const int ledger = create_ledger(true);
  if (ledger < 0) throw Failure(found_problem, "there is no room to record the calls");
  const std::optional<Warnings> warnings = as_json ? std::make_optional<Warnings>() : std::nullopt;
  const double begin = now();
  const auto [status, usage] = supervise(command);
  const double end = now();
  Report report = make_report(*read_ledger(ledger), command[0], {begin, end}, card);
  report.small_page_seconds = std::min(seconds_in_small_pages(usage), report.seconds);
  // Standard output is the program's.
  if (warnings) {
    Json json = to_json(report);
    json["warnings"] = warnings->take();
    print_json(json, std::cerr);
  } else if (report.call_arrived || WIFSIGNALED(status) || (WEXITSTATUS(status) != 126 && WEXITSTATUS(status) != 127)) {
    std::cerr << to_text(report);
  }
  if (WIFSIGNALED(status)) die_by(WTERMSIG(status));
  return WEXITSTATUS(status) == 0 && !std::cerr ? found_problem : WEXITSTATUS(status);
}

}  // namespace

int run(const std::vector<std::string>& command, const RunFlags& flags, bool as_json) {
  if (command.empty()) throw Failure(bad_usage, "run needs a program, as in: liftblas run octave script.m");
  const KnownCard* const card = card_called(flags.card);
  const Settings settings = load_settings().settings;
  const bool has_summary = flags.with_summary || card != nullptr;
  if (flags.requires_gpu || settings.requires_gpu) require_gpu(settings);
  start_server_ahead(settings, library_folder(), !has_summary);
  preload_guest();
  note_rank_under_liftblas_run();
  let_sanitized_programs_start();
  let_openblas_sleep_sooner();
  if (flags.wants_huge_pages && can_ask_for_huge_pages())
    add_to_list("GLIBC_TUNABLES", "glibc.malloc.hugetlb=1", false);
  return has_summary ? run_with_summary(command, card, as_json) : replace_process(command);
}

}  // namespace liftblas::tool
