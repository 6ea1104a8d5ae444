// All that we hold of one card's memory: blocks from the server, which stay from call to call, and buffers within them.
#pragma once

#include <memory>
#include <vector>

#include "device/connection.hpp"
#include "matrix/geometry.hpp"

namespace liftblas {

class MemoryPool;

// Gives its memory back to the pool. Steps that are queued may still use that, and whoever gets it next follows them.
class DeviceBuffer {
 public:
  DeviceBuffer() = default;

  explicit operator bool() const { return pool_ != nullptr; }
  [[nodiscard]] Index address() const { return pool_.get_deleter().address; }
  // Keeps its first `bytes`, and returns the rest.
  DeviceBuffer split(Index bytes);

 private:
  friend class MemoryPool;

  struct GiveBack {
    Index address;
    void operator()(MemoryPool* pool) const;
  };

  DeviceBuffer(MemoryPool* pool, Index address) : pool_(pool, {address}) {}

  std::unique_ptr<MemoryPool, GiveBack> pool_;
};

// Sizes are multiples of device_alignment.
class MemoryPool {
 public:
  MemoryPool(Connection& server, std::uint32_t device) : server_(server), device_(device) {}

  // From the blocks that it has; empty if they have no room.
  DeviceBuffer take(Index bytes);
  // From a new block with up to `spare` bytes more, which replaces those that nothing uses. If that would pass `budget`
  // or crowd the card, it is empty, and `budget` is lowered to what may be worth trying.
  DeviceBuffer grow(Index bytes, Index spare, Index& budget);
  // No queued step uses a buffer that has been given back.
  void note_end_of_run();
  // Gives the server all blocks that nothing uses.
  void shrink();
  [[nodiscard]] Index reserved_bytes() const;

 private:
  friend class DeviceBuffer;

  struct Block {
    Range range;
    bool is_used_by_run = false;
  };

  [[nodiscard]] bool is_in_use(const Block& block) const;

  Connection& server_;
  std::uint32_t device_;
  std::vector<Block> blocks_;
  std::vector<Range> buffers_;  // in order
};

}  // namespace liftblas
