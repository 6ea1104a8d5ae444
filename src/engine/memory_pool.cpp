#include "engine/memory_pool.hpp"

namespace liftblas {

void DeviceBuffer::GiveBack::operator()(MemoryPool* pool) const {
  pool->buffers_.erase(std::ranges::find(pool->buffers_, address, &Range::begin));
}

DeviceBuffer DeviceBuffer::split(Index bytes) {
  std::vector<Range>& buffers = pool_->buffers_;
  const auto own = std::ranges::find(buffers, address(), &Range::begin);
  const auto rest = buffers.insert(own + 1, {address() + bytes, own->end});
  rest[-1].end = rest->begin;
  return {pool_.get(), rest->begin};
}

DeviceBuffer MemoryPool::take(Index bytes) {
  for (Block& block : blocks_) {
    Index address = block.range.begin;
    auto next = std::ranges::lower_bound(buffers_, address, {}, &Range::begin);
    for (; next != buffers_.end() && next->begin < std::min(address + bytes, block.range.end); ++next)
      address = next->end;
    if (address + bytes > block.range.end) continue;
    buffers_.insert(next, {address, address + bytes});
    block.is_used_by_run = true;
    return {this, address};
  }
  return {};
}

DeviceBuffer MemoryPool::grow(Index bytes, Index spare, Index& budget) try {
  Index in_use = 0;
  for (const Block& block : blocks_) in_use += is_in_use(block) ? block.range.size() : 0;
  const Index allowed = server_.ask({.verb = Verb::measure, .device = device_, .number = in_use + bytes}).number;
  const Index room = std::min(budget, allowed) - in_use;
  if (bytes > room) {
    budget = room;
    return {};
  }
  shrink();
  const Index size = std::min(bytes + spare, room);
  blocks_.reserve(blocks_.size() + 1);
  const Index address = server_.ask({.verb = Verb::allocate, .device = device_, .number = size}).number;
  blocks_.push_back({{address, address + size}});
  return take(bytes);
} catch (const DeviceError& error) {
  if (error.status() != LIFTBLAS_DEVICE_OUT_OF_MEMORY) throw;
  budget = bytes / 2;
  return {};
}

bool MemoryPool::is_in_use(const Block& block) const {
  return block.is_used_by_run ||
         std::ranges::any_of(buffers_, [&](Range buffer) { return block.range.contains(buffer); });
}

void MemoryPool::note_end_of_run() {
  for (Block& block : blocks_) block.is_used_by_run = false;
}

void MemoryPool::shrink() {
  std::erase_if(blocks_, [&](const Block& block) {
    if (is_in_use(block)) return false;
    server_.tell({.verb = Verb::release, .device = device_, .number = block.range.begin});
    return true;
  });
}

Index MemoryPool::reserved_bytes() const {
  Index bytes = 0;
  for (const Block& block : blocks_) bytes += block.range.size();
  return bytes;
}

}  // namespace liftblas
