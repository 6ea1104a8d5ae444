#include "engine/engine.hpp"

namespace liftblas {

Engine::Engine(Connection& server, CopyPool& pool, std::span<const int> ordinals)
    : heartbeat_(server.heartbeat()), pool_(pool) {
  const Index share = server.ring_bytes() / static_cast<Index>(2 * Device::slot_count * ordinals.size());
  // Two cards cannot pin one page.
  constexpr Index granule = 4096 / (2 * Device::slot_count);
  const Index slot_bytes = share < granule ? share / 16 * 16 : share / granule * granule;
  for (const int ordinal : ordinals)
    devices_.push_back(std::make_unique<Device>(server, devices_.size(), ordinal, slot_bytes));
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
  heartbeat_.beat();
}

Index Engine::reserved_bytes() const {
  Index bytes = 0;
  for (const auto& device : devices_) bytes += device->memory().reserved_bytes();
  return bytes;
}

void Engine::release_memory() {
  for (const auto& device : devices_) device->release_memory();
  host_buffers_.release();
}

}  // namespace liftblas
