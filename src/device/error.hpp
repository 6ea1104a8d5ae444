#pragma once

#include <array>
#include <cstdint>
#include <cstdio>
#include <exception>

#include "device/table.hpp"

namespace liftblas {

// Why the GPU cannot be used, for code to act on. People get a sentence beside it.
enum class GpuFault : std::uint8_t {
  other,
  no_driver,
  no_card,
  driver_mismatch,
  no_module,
  no_library,
  card_too_old,
  library_unfit,
  driver_too_old,
  driver_denied,
  wrong_result,
  card_full,
  no_server,
};

class DeviceError : public std::exception {
 public:
  DeviceError(liftblas_device_status status, const char* message, GpuFault fault = GpuFault::other)
      : status_(status), fault_(fault) {
    std::snprintf(message_.data(), message_.size(), "%s", message);
  }

  [[nodiscard]] liftblas_device_status status() const { return status_; }
  [[nodiscard]] GpuFault fault() const { return fault_; }
  [[nodiscard]] const char* what() const noexcept override { return message_.data(); }

 private:
  liftblas_device_status status_;
  GpuFault fault_;
  std::array<char, 512> message_{};
};

inline void check(const liftblas_device_table& module, liftblas_device_status status) {
  if (status != LIFTBLAS_DEVICE_OK) throw DeviceError(status, module.last_error());
}

}  // namespace liftblas
