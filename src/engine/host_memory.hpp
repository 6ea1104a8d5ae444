// Large buffers in the host's memory. Linux grants a mapping that it cannot fill, and kills the job when that is
// written. So these look first at what is free, and throw std::bad_alloc rather than crowd the job.
#pragma once

#include <vector>

#include "matrix/types.hpp"
#include "system/for_each.hpp"
#include "system/host_buffer.hpp"

namespace liftblas {

// For memory that is about to be allocated elsewhere.
void require_host_memory(Index bytes);

// Fresh pages cost more than the copy that fills them, so buffers are used again.
class HostBuffers {
 public:
  HostBuffer take(Index bytes, ForEach for_each);
  void give_back(HostBuffer buffer) noexcept;
  void release() { spares_.clear(); }

 private:
  HostBuffer spare_or_new(std::size_t bytes);

  std::vector<HostBuffer> spares_;
};

}  // namespace liftblas
