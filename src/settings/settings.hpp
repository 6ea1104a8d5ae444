// Every setting, in one table that drives parsing, messages and the reference page.
#pragma once

#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "device/table.hpp"
#include "liftblas.h"
#include "matrix/types.hpp"

namespace liftblas {

enum class LogLevel { off, summary, calls };
enum class KeepMode { off, hash, on };
enum class ScalapackMode { automatic, gather, reblock, off };
enum class Verify { off, quick, full };

struct DeviceChoice {
  bool all = false;
  std::vector<int> ordinals;  // none: one device

  bool operator==(const DeviceChoice&) const = default;
};

struct Settings {
  liftblas_gpu_mode gpu = LIFTBLAS_GPU_AUTO;
  bool requires_gpu = false;
  std::string cpu_blas;
  std::string cpu_lapack;
  DeviceChoice devices;
  Index device_memory = 0;  // 0: no cap
  std::string device_module;
  std::optional<liftblas_math> math;  // none: by the card
  KeepMode keep = KeepMode::on;
  ScalapackMode scalapack = ScalapackMode::automatic;
  Verify verify = Verify::off;
  std::vector<std::string> denied_drivers;
  LogLevel log = LogLevel::off;
  std::string log_file;
  bool trace = false;

  bool operator==(const Settings&) const = default;
};

// A library is given by a path, or by a name without a slash.
enum class ValueKind { plain, path, library };

struct Setting {
  std::string_view name;
  std::string_view accepted;
  std::string_view default_text;
  std::string_view meaning;
  ValueKind kind;
  // Leaves `settings` alone if the text is not acceptable.
  bool (*parse)(std::string_view text, Settings& settings);
};

std::span<const Setting> all_settings();

std::string_view name_of(liftblas_gpu_mode mode);
std::string_view name_of(liftblas_math math);

// The settings as a Markdown table.
std::string settings_reference();

}  // namespace liftblas
