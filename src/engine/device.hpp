// One card that the server has opened for us, with our part of the staging ring and our working memory.
#pragma once

#include <array>
#include <cstddef>
#include <optional>
#include <vector>

#include "device/connection.hpp"
#include "engine/steps.hpp"
#include "engine/store.hpp"

namespace liftblas {

// Failures are thrown as DeviceError, those of queued work by a later call.
class Device {
 public:
  static constexpr std::size_t slot_count = 8;  // in each direction

  Device(Connection& server, std::uint32_t number, int ordinal, Index slot_bytes);
  ~Device();
  Device(const Device&) = delete;
  Device& operator=(const Device&) = delete;

  [[nodiscard]] Index slot_bytes() const { return slot_bytes_; }
  [[nodiscard]] std::byte* slot(liftblas_queue queue, std::size_t sequence) const;

  [[nodiscard]] Index free_bytes() const;
  [[nodiscard]] MemoryPool& memory() { return memory_; }
  [[nodiscard]] Store& store() { return store_; }
  // The store gives way: in part before the pool grows, and wholly before that fails. See MemoryPool::grow().
  DeviceBuffer allocate(Index bytes, Index& budget, Index spare = 0);
  // Between runs.
  void release_memory();

  void upload(const std::byte* slot, const Rect& rect, DeviceView view, Index element_size) {
    copy(Verb::upload, slot, rect, view, element_size);
  }
  void download(std::byte* slot, const Rect& rect, DeviceView view, Index element_size) {
    copy(Verb::download, slot, rect, view, element_size);
  }
  void compute(const liftblas_operation& operation);
  // Its workspace in bytes. Fails if the module cannot do it.
  [[nodiscard]] std::optional<Index> prepare_step(const AnyStep& step, std::string* objection = nullptr);
  void queue_step(const AnyStep& step) { server_.post({.verb = Verb::queue_step, .device = number_, .step = step}); }
  // Waits for it. The card's iterations may end with an error on a hard matrix, which counts as a negative INFO.
  liftblas_step_outcome run_step(const AnyStep& step);
  void record(liftblas_queue queue, int event);
  void wait(liftblas_queue queue, int event);
  [[nodiscard]] bool has_happened(int event) const;

 private:
  [[nodiscard]] Index staging_bytes() const { return 2 * static_cast<Index>(slot_count) * slot_bytes_; }
  void copy(Verb verb, const std::byte* slot, const Rect& rect, DeviceView view, Index element_size);

  Connection& server_;
  std::uint32_t number_;
  Index slot_bytes_;
  MemoryPool memory_{server_, number_};
  Store store_;
  std::array<std::uint64_t, LIFTBLAS_DEVICE_EVENTS> serials_{};
};

}  // namespace liftblas
