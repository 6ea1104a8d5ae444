#pragma once

#include <cstddef>

#include "engine/copy_pool.hpp"
#include "engine/scan.hpp"
#include "engine/steps.hpp"

namespace liftblas {

// Copies the referenced elements of a rectangle between the caller's memory and a staging slot, where it lies packed.
class HostCopy final : public Task {
 public:
  enum class Direction { to_slot, from_slot };

  struct Manner {
    Direction direction = Direction::to_slot;
    bool bypasses_cache = false;
  };

  // For a call that moves `total_bytes` in that direction.
  static Manner upload_manner(Index total_bytes, bool overlaps_downloads, int threads);
  static Manner download_manner(Index total_bytes);

  // The caller is inside `access`.
  void start(CopyPool& pool, Access& access, Manner manner, const Transfer& transfer, const Rect& rect,
             std::byte* slot);

 private:
  void run(std::size_t piece) const noexcept override;
  void copy_column(Index col, Range rows, Scan::Part& seen) const;
  void copy(std::byte* host, std::byte* packed, Index bytes, const std::byte* next_in_host, Scan::Part& seen) const;

  Manner manner_;
  HostMatrix matrix_;
  Scan* scan_ = nullptr;
  Rect rect_;
  std::byte* slot_ = nullptr;
  Index piece_elements_ = 1;
};

}  // namespace liftblas
