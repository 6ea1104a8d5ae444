// One open device of a module, with its pinned staging memory and its working memory.
#pragma once

#include <array>
#include <cstddef>
#include <exception>

#include "liftblas_device.h"
#include "planner/plan.hpp"

namespace liftblas {

class DeviceError : public std::exception {
 public:
  DeviceError(liftblas_device_status status, const char* message);

  [[nodiscard]] liftblas_device_status status() const { return status_; }
  [[nodiscard]] const char* what() const noexcept override { return message_.data(); }

 private:
  liftblas_device_status status_;
  std::array<char, 512> message_{};
};

void check(const liftblas_device_table& module, liftblas_device_status status);

// Failures are thrown as DeviceError.
class Device {
 public:
  static constexpr std::size_t slot_count = 8;  // in each direction

  Device(const liftblas_device_table& module, int ordinal, Index slot_bytes);
  ~Device();
  Device(const Device&) = delete;
  Device& operator=(const Device&) = delete;

  [[nodiscard]] Index slot_bytes() const { return slot_bytes_; }
  [[nodiscard]] std::byte* slot(liftblas_queue queue, std::size_t sequence) const;

  [[nodiscard]] Index free_bytes() const;
  [[nodiscard]] Index reserved_bytes() const { return reserved_bytes_; }
  // Replaces the working memory.
  void reserve(Index bytes);
  void release();

  void upload(const std::byte* slot, const Rect& rect, DeviceView view, Index element_size);
  void download(std::byte* slot, const Rect& rect, DeviceView view, Index element_size);
  void compute(const Compute& step, liftblas_math math);
  void record(liftblas_queue queue, int event);
  void wait(liftblas_queue queue, int event);
  [[nodiscard]] bool has_happened(int event) const;

  // Waits until the queues are empty. A device that takes longer than `patience` seconds is lost.
  void drain(double patience);
  // For a device that has stopped answering: even closing it could block.
  [[noreturn]] void give_up();

 private:
  const liftblas_device_table& module_;
  liftblas_device* handle_ = nullptr;
  Index slot_bytes_;
  void* pinned_ = nullptr;
  void* memory_ = nullptr;
  Index reserved_bytes_ = 0;
  bool hung_ = false;
};

}  // namespace liftblas
