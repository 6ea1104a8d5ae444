// One open device of a module, with its pinned staging memory and its working memory.
#pragma once

#include <bitset>
#include <cstddef>
#include <optional>
#include <vector>

#include "engine/device_error.hpp"
#include "engine/device_gate.hpp"
#include "engine/held_input.hpp"
#include "engine/steps.hpp"

namespace liftblas {

// Any of these may hold its thread for good. Failures are thrown as DeviceError.
class Device {
 public:
  static constexpr std::size_t slot_count = 8;  // in each direction

  Device(const liftblas_device_table& module, DeviceGate& gate, int ordinal, Index slot_bytes);
  ~Device();
  Device(const Device&) = delete;
  Device& operator=(const Device&) = delete;

  [[nodiscard]] Index slot_bytes() const { return slot_bytes_; }
  [[nodiscard]] std::byte* slot(liftblas_queue queue, std::size_t sequence) const;

  [[nodiscard]] Index free_bytes() const;
  [[nodiscard]] Index reserved_bytes() const;
  [[nodiscard]] Index memory_address() const { return blocks_.empty() ? 0 : blocks_.front().begin; }
  // Replaces the working memory.
  void reserve(Index bytes);
  // Makes the working memory at least `bytes`. If `budget` or the card does not allow that, lowers `budget` to what may
  // be worth trying, and fails.
  [[nodiscard]] bool make_room(Index bytes, Index& budget);
  // The working memory may also be several blocks, for those who learn their needs as they go.
  [[nodiscard]] const std::vector<Range>& blocks() const { return blocks_; }
  // Gives back all but the first `kept`, and adds one. Fails if they would pass `budget`, or crowd the card.
  [[nodiscard]] bool add_block(std::size_t kept, Index bytes, Index budget);
  void release(std::size_t kept = 0);
  // Lasts until the memory is given back, or a run opens the device.
  [[nodiscard]] const std::optional<HeldInput>& held_input() const { return held_input_; }
  void hold(const std::optional<HeldInput>& input) { held_input_ = input; }

  void upload(const std::byte* slot, const Rect& rect, DeviceView view, Index element_size);
  void download(std::byte* slot, const Rect& rect, DeviceView view, Index element_size);
  void compute(const liftblas_operation& operation);
  // Its workspace in bytes. Fails if the module cannot do it.
  [[nodiscard]] std::optional<Index> prepare_step(const liftblas_step& step);
  liftblas_step_outcome run_step(const liftblas_step& step);
  void record(liftblas_queue queue, int event);
  void wait(liftblas_queue queue, int event);
  [[nodiscard]] bool has_happened(int event) const;

 private:
  template <class Function, class... Arguments>
  auto call(Function function, Arguments... arguments) const {
    return gate_.pass([&] { return function(handle_, arguments...); });
  }
  void allocate(Index bytes);
  [[nodiscard]] Index most_bytes() const;
  void note_use(std::size_t kernel, char type);

  const liftblas_device_table& module_;
  DeviceGate& gate_;
  liftblas_device* handle_ = nullptr;
  Index slot_bytes_;
  void* pinned_ = nullptr;
  std::vector<Range> blocks_;
  std::optional<HeldInput> held_input_;
  std::bitset<256> used_kernels_;
};

}  // namespace liftblas
