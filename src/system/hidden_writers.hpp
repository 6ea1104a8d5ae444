// The kernel's write tracking sees only writes that go through the process's page tables. These look for all others.
// Each says what it has found, or returns null.
#pragma once

#include <algorithm>
#include <cstdint>
#include <vector>

namespace liftblas {

inline constexpr std::uintptr_t page_bytes = 4096;

struct Pages {
  std::uintptr_t begin = 0;
  std::uintptr_t end = 0;

  // The whole pages within those bytes.
  static Pages within(const void* first, const void* end) {
    const std::uintptr_t begin = (reinterpret_cast<std::uintptr_t>(first) + page_bytes - 1) / page_bytes * page_bytes;
    return {begin, std::max(begin, reinterpret_cast<std::uintptr_t>(end) / page_bytes * page_bytes)};
  }
};

// Devices, io_uring and the like among the descriptors, but for `own`.
const char* find_suspect_descriptor(int own);

// The same among the mappings, and `pages` must be private and of no file. `holders` gets the mappings that they lie
// in.
const char* find_suspect_mapping(Pages pages, std::vector<Pages>& holders);

// As by io_uring's fixed buffers, RDMA or cudaHostRegister, which neither of the above need show. It takes about as
// long as a fork.
const char* find_pinned_page(Pages pages, int pagemap);

}  // namespace liftblas
