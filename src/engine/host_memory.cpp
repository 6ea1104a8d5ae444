#include "engine/host_memory.hpp"

#include <algorithm>

#include "matrix/geometry.hpp"
#include "system/cgroups.hpp"
#include "system/files.hpp"
#include "system/text.hpp"

namespace liftblas {
namespace {

// Looking takes as long as copying this much, and the staging rings are many times larger.
constexpr Index least_bytes_to_look = 4 << 20;
// The rest of what is free stays for the program and its neighbours.
constexpr double usable_share = 0.75;
// So many processes can claim their next part of the same free memory at once.
constexpr double most_claimants = 256;

Index free_host_bytes() {
  constexpr double unknown = 0x1p52;
  const double kibibytes = number_after("MemAvailable:", read_file("/proc/meminfo").value_or("")).value_or(unknown);
  return static_cast<Index>(std::min(1024 * kibibytes, Cgroups::of_this_process().memory_left().value_or(0x1p62)));
}

Index share_of(Index bytes, double share) { return static_cast<Index>(static_cast<double>(bytes) * share); }

void touch_pages(const HostBuffer& buffer, Range part, ForEach for_each) {
  constexpr Index page = 4096;
  const Index piece_bytes = round_up(ceil_div(part.size(), most_pieces_at_once), 2 << 20);
  for_each(static_cast<std::size_t>(ceil_div(part.size(), piece_bytes)), [&](std::size_t piece) {
    const Index begin = part.begin + static_cast<Index>(piece) * piece_bytes;
    for (Index at = begin; at < std::min(begin + piece_bytes, part.end); at += page) buffer.data()[at] = {};
  });
}

}  // namespace

void require_host_memory(Index bytes) {
  if (bytes >= least_bytes_to_look && bytes > share_of(free_host_bytes(), usable_share)) throw std::bad_alloc();
}

HostBuffer HostBuffers::take(Index bytes, ForEach for_each) {
  HostBuffer buffer = spare_or_new(static_cast<std::size_t>(bytes));
  if (bytes < least_bytes_to_look) return buffer;
  // Other workers may have seen the same memory free, so a large share is claimed in parts, with a look before each.
  Index free_bytes = free_host_bytes();
  const Index margin = share_of(free_bytes, 1 - usable_share);
  const Index part = std::max(share_of(free_bytes, 1 / most_claimants), least_bytes_to_look);
  for (Index claimed = 0;; claimed += part) {
    if (bytes - claimed > free_bytes - margin) throw std::bad_alloc();
    if (bytes - claimed <= part) return buffer;
    touch_pages(buffer, {claimed, claimed + part}, for_each);
    free_bytes = free_host_bytes();
  }
}

HostBuffer HostBuffers::spare_or_new(std::size_t bytes) {
  std::ranges::sort(spares_, {}, &HostBuffer::size);
  const auto fitting = std::ranges::lower_bound(spares_, bytes, {}, &HostBuffer::size);
  if (fitting == spares_.end()) {
    spares_.clear();
    return HostBuffer(bytes);
  }
  HostBuffer buffer = std::move(*fitting);
  spares_.erase(fitting);
  return buffer;
}

void HostBuffers::give_back(HostBuffer buffer) noexcept try {
  // The kernel may then take its pages, should the program need them.
  if (buffer.size() >= least_bytes_to_look) madvise(buffer.data(), buffer.size(), MADV_FREE);
  spares_.push_back(std::move(buffer));
} catch (const std::bad_alloc&) {
  return;
}

}  // namespace liftblas
