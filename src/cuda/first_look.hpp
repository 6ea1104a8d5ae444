// What files and variables tell of the GPU. Asking the driver takes a good part of the start.
#pragma once

#include <optional>
#include <string>

#include "device/error.hpp"
#include "router/machine.hpp"

namespace liftblas {

struct FirstLook {
  // No slower than the real one, so that no gain is missed.
  Card card = presumed_card();
  // Why a start would most likely fail; null if nothing says so.
  const char* lack = nullptr;
  GpuFault fault = GpuFault::other;
};

// `root` is where /proc and /dev lie.
FirstLook take_first_look(const std::string& module_folder, std::optional<liftblas_math> math,
                          const std::string& root = "");

}  // namespace liftblas
