#pragma once

#include <algorithm>
#include <array>
#include <span>
#include <string>
#include <string_view>

#include "device/error.hpp"

namespace liftblas {

// Kernel drivers that have computed wrong sums without reporting an error.
inline constexpr std::array<std::string_view, 1> faulty_drivers{"280.13"};

// An entry also stands for the versions that go on from it: 550 for 550.54.14, but not for 5500.
inline bool is_denied(std::string_view version, std::span<const std::string> extra_entries) {
  const auto matches = [&](std::string_view entry) {
    return version.starts_with(entry) && (version.size() == entry.size() || version[entry.size()] == '.');
  };
  return std::ranges::any_of(faulty_drivers, matches) || std::ranges::any_of(extra_entries, matches);
}

// Throws DeviceError for a driver that is denied.
inline void refuse_if_denied(const liftblas_card& card, std::span<const std::string> extra_entries) {
  if (!is_denied(card.driver_version, extra_entries)) return;
  const std::string reason = std::string("the NVIDIA driver ") + card.driver_version +
                             " is on the deny list of drivers that may compute wrongly";
  throw DeviceError(LIFTBLAS_DEVICE_LOST, reason.c_str(), GpuFault::driver_denied);
}

}  // namespace liftblas
