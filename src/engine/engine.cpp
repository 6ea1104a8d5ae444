#include "engine/engine.hpp"

namespace liftblas {

Engine::Engine(const liftblas_device_table& module, DeviceGate& gate, CopyPool& pool, std::span<const int> ordinals,
               Index slot_bytes)
    : gate_(gate), pool_(pool) {
  const Index share = round_up(slot_bytes / static_cast<Index>(ordinals.size()), 64);
  for (const int ordinal : ordinals) devices_.push_back(std::make_unique<Device>(module, gate, ordinal, share));
}

void Engine::clear_leftovers(FunctionRef<bool()> gives_up) {
  if (!has_leftovers_) return;
  for (const auto& device : devices_) {
    for (const liftblas_queue queue : {LIFTBLAS_QUEUE_UP, LIFTBLAS_QUEUE_COMPUTE, LIFTBLAS_QUEUE_DOWN}) {
      device->record(queue, 0);
      for (double pause = 20e-6; !device->has_happened(0); pause = std::min(2 * pause, 2e-3)) {
        if (gives_up()) return;
        nap(pause);
      }
    }
  }
  has_leftovers_ = false;
  gate_.beat();
}

Index Engine::reserved_bytes() const {
  Index bytes = 0;
  for (const auto& device : devices_) bytes += device->reserved_bytes();
  return bytes;
}

void Engine::release_memory() {
  for (const auto& device : devices_) device->release();
  host_buffers_.release();
}

}  // namespace liftblas
