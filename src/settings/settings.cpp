#include "settings/settings.hpp"

#include <algorithm>
#include <array>
#include <optional>

#include "system/files.hpp"
#include "system/text.hpp"

namespace liftblas {
namespace {

// In the order of their enumerations.
constexpr std::array<std::string_view, 4> gpu_modes{"auto", "eager", "always", "off"};
constexpr std::array<std::string_view, 3> math_modes{"strict", "tf32", "emulated"};
constexpr std::array<std::string_view, 3> keep_modes{"off", "hash", "on"};
constexpr std::array<std::string_view, 4> scalapack_modes{"auto", "gather", "reblock", "off"};
constexpr std::array<std::string_view, 3> verify_modes{"off", "quick", "full"};
constexpr std::array<std::string_view, 3> log_levels{"off", "summary", "calls"};
constexpr std::array<std::string_view, 2> switch_positions{"off", "on"};

constexpr std::array<std::string_view, 4> blas_names{"openblas", "blis", "mkl", "netlib"};
constexpr std::array<std::string_view, 3> lapack_names{"openblas", "mkl", "netlib"};

template <auto field, const auto& words>
bool parse_word(std::string_view text, Settings& settings) {
  const auto word = std::find(words.begin(), words.end(), lower_case(text));
  if (word == words.end()) return false;
  settings.*field = static_cast<std::remove_reference_t<decltype(settings.*field)>>(word - words.begin());
  return true;
}

bool parse_math(std::string_view text, Settings& settings) {
  const std::string given = lower_case(text);
  const auto word = std::ranges::find(math_modes, given);
  if (word == math_modes.end() && given != "auto") return false;
  settings.math.reset();
  if (word != math_modes.end()) settings.math = static_cast<liftblas_math>(word - math_modes.begin());
  return true;
}

template <auto field>
bool parse_path(std::string_view text, Settings& settings) {
  settings.*field = text;
  return true;
}

template <auto field, const auto& names>
bool parse_library(std::string_view text, Settings& settings) {
  const std::string name = lower_case(text);
  const bool is_name = std::ranges::count(names, name) > 0;
  if (!is_name && text.find('/') == std::string_view::npos && text.find(".so") == std::string_view::npos) return false;
  if (!is_name && is_special_file(std::string(text))) return false;
  settings.*field = is_name ? name : text;
  return true;
}

bool parse_module(std::string_view text, Settings& settings) {
  return !is_special_file(std::string(text)) && parse_path<&Settings::device_module>(text, settings);
}

bool parse_devices(std::string_view text, Settings& settings) {
  DeviceChoice choice{.all = lower_case(text) == "all"};
  for (const std::string_view word : split(choice.all ? "" : text, ", ")) {
    const std::optional<int> ordinal = to_count(word);
    if (!ordinal || std::count(choice.ordinals.begin(), choice.ordinals.end(), *ordinal) > 0) return false;
    choice.ordinals.push_back(*ordinal);
  }
  if (!choice.all && choice.ordinals.empty()) return false;
  settings.devices = choice;
  return true;
}

// G, GB and GiB all mean 2^30, as they do on a graphics card's box.
bool parse_memory(std::string_view text, Settings& settings) {
  const std::optional<double> number = take_number(text);
  const std::string unit = lower_case(trim(text));
  const std::size_t power = unit.empty() ? 0 : std::string_view("bkmgt").find(unit[0]);
  const std::string_view suffix = std::string_view(unit).substr(unit.empty() ? 0 : 1);
  if (!number || power == std::string_view::npos) return false;
  if (!suffix.empty() && (power == 0 || (suffix != "b" && suffix != "ib"))) return false;
  const double bytes = *number * static_cast<double>(Index{1} << (10 * power));
  // A bare 512 more likely lacks its unit than means bytes.
  if (bytes < (unit.empty() ? 1 << 20 : 1) || bytes > 1e18) return false;
  settings.device_memory = static_cast<Index>(bytes);
  return true;
}

bool parse_drivers(std::string_view text, Settings& settings) {
  std::vector<std::string> versions;
  for (const std::string_view version : split(text, ", ")) {
    const bool has_empty_part =
        version.front() == '.' || version.back() == '.' || version.find("..") != std::string_view::npos;
    if (has_empty_part || version.find_first_not_of("0123456789.") != std::string_view::npos) return false;
    versions.emplace_back(version);
  }
  if (versions.empty()) return false;
  settings.denied_drivers = versions;
  return true;
}

constexpr std::array table{
    Setting{"LIFTBLAS_GPU", "auto, eager, always or off", "auto",
            "When calls go to the GPU. auto: where it is faster, once starting it pays. eager: where it is faster, "
            "whatever starting costs. always: every call that the GPU can take, for testing.",
            ValueKind::plain, parse_word<&Settings::gpu, gpu_modes>},
    Setting{"LIFTBLAS_REQUIRE_GPU", "off or on", "off",
            "For batch jobs. on: the GPU starts at the first call, and without one the program ends with status 3.",
            ValueKind::plain, parse_word<&Settings::requires_gpu, switch_positions>},
    Setting{"LIFTBLAS_CPU_BLAS", "openblas, blis, mkl, netlib or a path",
            "the first of openblas, blis and netlib that is installed", "The BLAS for all that stays on the CPU.",
            ValueKind::library, parse_library<&Settings::cpu_blas, blas_names>},
    Setting{"LIFTBLAS_CPU_LAPACK", "openblas, mkl, netlib or a path", "the CPU BLAS's own LAPACK, else netlib",
            "The LAPACK for all that stays on the CPU.", ValueKind::library,
            parse_library<&Settings::cpu_lapack, lapack_names>},
    Setting{"LIFTBLAS_DEVICES", "all, or device numbers such as 0 or 0,1", "one device",
            "The cards that share a call, numbered among those that CUDA_VISIBLE_DEVICES leaves. MPI ranks on one "
            "machine divide them among themselves.",
            ValueKind::plain, parse_devices},
    Setting{"LIFTBLAS_DEVICE_MEMORY", "a size such as 512M or 8G", "three quarters of what is free",
            "A cap on the working memory taken on each card, besides what CUDA and its libraries take for themselves, "
            "and 32M for trmm.",
            ValueKind::plain, parse_memory},
    Setting{"LIFTBLAS_DEVICE_MODULE", "a path", "the newest CUDA module that the driver runs",
            "The library that drives the GPU.", ValueKind::path, parse_module},
    Setting{
        "LIFTBLAS_MATH", "auto, strict, tf32 or emulated", "auto",
        "The GPU's arithmetic. strict: native. tf32: single-precision products on tensor cores, with 3 to 4 digits. "
        "emulated: large double-precision products may run on integer units, as accurately. auto: emulated on cards "
        "with weak FP64, else strict.",
        ValueKind::plain, parse_math},
    Setting{"LIFTBLAS_KEEP", "on, hash or off", "on",
            "Whether matrices stay on the card from call to call. hash: only as far as their hash proves them "
            "unchanged, without tracking writes.",
            ValueKind::plain, parse_word<&Settings::keep, keep_modes>},
    Setting{
        "LIFTBLAS_SCALAPACK", "auto, gather, reblock or off", "auto",
        "Whether ScaLAPACK's routines are taken. gather, reblock: in that way and at any size, for testing. It must be "
        "the same on all ranks.",
        ValueKind::plain, parse_word<&Settings::scalapack, scalapack_modes>},
    Setting{"LIFTBLAS_VERIFY", "off, quick or full", "off",
            "Checks each GPU result. quick: with a random vector. full: against the CPU.", ValueKind::plain,
            parse_word<&Settings::verify, verify_modes>},
    Setting{"LIFTBLAS_DENY_DRIVERS", "driver versions such as 535.54.03 or 550,555.42", "the built-in list alone",
            "Kernel drivers not to use, besides those known to compute wrongly. 550 stands for every 550.x.",
            ValueKind::plain, parse_drivers},
    Setting{"LIFTBLAS_LOG", "off, summary or calls", "off",
            "summary: a table at exit of what went where and why. calls: a line for each call of a routine that can go "
            "to the GPU.",
            ValueKind::plain, parse_word<&Settings::log, log_levels>},
    Setting{"LIFTBLAS_LOG_FILE", "a path", "standard error", "The file to which the log and warnings are appended.",
            ValueKind::path, parse_path<&Settings::log_file>},
    Setting{"LIFTBLAS_TRACE", "off or on", "off", "Logs where the time of each GPU call went.", ValueKind::plain,
            parse_word<&Settings::trace, switch_positions>},
};

}  // namespace

std::span<const Setting> all_settings() { return table; }

std::string_view name_of(liftblas_gpu_mode mode) { return gpu_modes[mode]; }

std::string_view name_of(liftblas_math math) { return math_modes[math]; }

std::string settings_reference() {
  std::string text = "| Setting | Values | Default | Meaning |\n|---|---|---|---|\n";
  for (const Setting& setting : table) {
    text.append("| `").append(setting.name).append("` | ").append(setting.accepted).append(" | ");
    text.append(setting.default_text).append(" | ").append(setting.meaning).append(" |\n");
  }
  return text;
}

}  // namespace liftblas
