// A few of a matrix's elements. They can show that two matrices differ, and never that they are the same.
#pragma once

#include <array>

#include "matrix/geometry.hpp"

namespace liftblas {

class Glimpse {
 public:
  Glimpse() = default;

  // The corners on the diagonal, and scattered places on either side of it.
  explicit Glimpse(const HostBlock& matrix) {
    for (Index i = 0; i < count; ++i) {
      const auto place = [&](Index extent, Index step) { return i == 1 ? extent - 1 : extent * (i * step % 89) / 89; };
      const Index row = place(matrix.rows, 34), col = place(matrix.cols, 25);
      if (!matrix.mask.holds(row, col)) continue;
      std::memcpy(&values_[i], matrix.at(row, col), matrix.element_size == 4 ? 4 : 8);
      // The imaginary part of a diagonal may hold anything, and a number of 8 bytes may be a complex one.
      if (row == col && matrix.mask.real_diagonal && matrix.element_size == 8) continue;
      seen_ |= 1U << i;
    }
  }

  // Of matrices with the same sizes, in the places that both masks hold.
  [[nodiscard]] bool agrees_with(const Glimpse& other) const {
    for (Index i = 0; i < count; ++i) {
      if (((seen_ & other.seen_) >> i & 1) != 0 && values_[i] != other.values_[i]) return false;
    }
    return true;
  }

 private:
  static constexpr Index count = 16;

  std::array<std::uint64_t, count> values_{};
  std::uint32_t seen_ = 0;
};

}  // namespace liftblas
