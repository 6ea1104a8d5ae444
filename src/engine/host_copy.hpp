#pragma once

#include <cstddef>

#include "blas/geometry.hpp"
#include "engine/copy_pool.hpp"

namespace liftblas {

// Copies the referenced elements of a rectangle between the caller's memory and a slot, where it lies packed.
class HostCopy final : public Task {
 public:
  enum class Direction { to_slot, from_slot };

  void start(CopyPool& pool, Direction direction, const HostMatrix& matrix, const Rect& rect, std::byte* slot);

 private:
  void run(std::size_t piece) const noexcept override;
  void copy_column(Index col, Range rows) const;

  Direction direction_ = Direction::to_slot;
  HostMatrix matrix_;
  Rect rect_;
  std::byte* slot_ = nullptr;
  Index piece_elements_ = 1;
};

}  // namespace liftblas
