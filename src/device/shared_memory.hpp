#pragma once

#include <sys/mman.h>

#include <new>

#include "device/protocol.hpp"

namespace liftblas {

// A channel and its ring, which a forked child does not inherit.
class SharedMemory {
 public:
  SharedMemory(int file, Index ring_bytes, bool populates = false)
      : ring_bytes_(ring_bytes),
        start_(mmap(nullptr, bytes_for(ring_bytes), PROT_READ | PROT_WRITE, MAP_SHARED | (populates ? MAP_POPULATE : 0),
                    file, 0)) {
    if (start_ == MAP_FAILED) throw std::bad_alloc();
    madvise(start_, bytes_for(ring_bytes), MADV_DONTFORK);
  }
  ~SharedMemory() { munmap(start_, bytes_for(ring_bytes_)); }
  SharedMemory(const SharedMemory&) = delete;
  SharedMemory& operator=(const SharedMemory&) = delete;

  static std::size_t bytes_for(Index ring_bytes) { return Channel::ring_offset + static_cast<std::size_t>(ring_bytes); }

  [[nodiscard]] Channel& channel() const { return *static_cast<Channel*>(start_); }
  [[nodiscard]] std::byte* ring() const { return static_cast<std::byte*>(start_) + Channel::ring_offset; }
  [[nodiscard]] Index ring_bytes() const { return ring_bytes_; }

 private:
  Index ring_bytes_;
  void* start_;
};

}  // namespace liftblas
