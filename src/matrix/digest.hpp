// The keyed hash by which a matrix on the host is compared with one on the card. Both compute it alike.
//
// A matrix is cut into tiles, whose digests are compared by position. A digest is four sums, modulo 2^64, of the
// tile's 32-bit words times those of the key, which is shifted by eight words from one sum to the next. Words outside
// the mask count as zero. For a random key, two tiles that differ have the same digest with a chance of at most 2^-128.
#pragma once

#include <array>

#include "matrix/geometry.hpp"

namespace liftblas {

inline constexpr Index hash_tile_words = 4096, hash_key_shift = 8;

using Digest = std::array<std::uint64_t, 4>;
using HashKey = std::array<std::uint32_t, hash_tile_words + 4 * hash_key_shift>;

// Tiles are numbered down the columns. Within one, the words lie as if it had all its rows.
struct HashTiles {
  constexpr HashTiles(Extent extent, Index element_size)
      : rows(std::clamp<Index>(extent.rows, 1, 4 * hash_tile_words / element_size)),
        cols(4 * hash_tile_words / element_size / rows),
        down(ceil_div(extent.rows, rows)),
        count(down * ceil_div(extent.cols, cols)) {}

  [[nodiscard]] constexpr Rect rect_of(Index tile, Extent extent) const {
    const Index row = tile % down * rows, col = tile / down * cols;
    return whole(extent).within({{row, row + rows}, {col, col + cols}});
  }

  Index rows, cols, down, count;
};

}  // namespace liftblas
