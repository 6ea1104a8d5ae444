// The open devices of a process. One thread uses it, and only that thread talks to them.
#pragma once

#include <memory>
#include <span>
#include <vector>

#include "engine/copy_pool.hpp"
#include "engine/device.hpp"
#include "engine/host_memory.hpp"
#include "system/function_ref.hpp"

namespace liftblas {

// Failures are thrown as DeviceError or std::bad_alloc.
class Engine {
 public:
  // The devices divide the ring, so that pinned memory does not grow with their number.
  Engine(Connection& server, CopyPool& pool, std::span<const int> ordinals);

  [[nodiscard]] std::size_t size() const { return devices_.size(); }
  [[nodiscard]] Device& device(std::size_t index) const { return *devices_[index]; }
  [[nodiscard]] Heartbeat& heartbeat() const { return heartbeat_; }
  [[nodiscard]] CopyPool& pool() const { return pool_; }
  [[nodiscard]] HostBuffers& host_buffers() { return host_buffers_; }

  // After a run that did not end, its steps may still be in the queues. This waits for them, unless `gives_up`.
  void note_unfinished_run() { has_leftovers_ = true; }
  void clear_leftovers(FunctionRef<bool()> gives_up);
  [[nodiscard]] bool has_leftovers() const { return has_leftovers_; }

  [[nodiscard]] Index reserved_bytes() const;
  // The host's spare buffers too.
  void release_memory();

 private:
  Heartbeat& heartbeat_;
  CopyPool& pool_;
  std::vector<std::unique_ptr<Device>> devices_;
  HostBuffers host_buffers_;
  bool has_leftovers_ = false;
};

}  // namespace liftblas
