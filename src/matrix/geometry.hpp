// Index ranges, rectangles, and the part of a matrix that may be touched.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstring>

#include "matrix/types.hpp"

namespace liftblas {

struct Extent {
  Index rows;
  Index cols;
};

struct Range {
  Index begin = 0;
  Index end = 0;

  [[nodiscard]] constexpr Index size() const { return end - begin; }
  [[nodiscard]] constexpr bool empty() const { return end <= begin; }
  [[nodiscard]] constexpr bool contains(Range other) const { return begin <= other.begin && other.end <= end; }
  [[nodiscard]] constexpr Range before(Index limit) const { return {begin, std::clamp(limit, begin, end)}; }
  [[nodiscard]] constexpr Range from(Index limit) const { return {std::clamp(limit, begin, end), end}; }
  [[nodiscard]] constexpr Range within(Range other) const { return from(other.begin).before(other.end); }
  constexpr bool operator==(const Range&) const = default;
};

// Cuts the indices below `size` into blocks of `width`, of which the last may be short.
constexpr void for_each_block(Index size, Index width, bool goes_backward, const auto& use) {
  const Index count = size == 0 ? 0 : (size - 1) / width + 1;
  for (Index step = 0; step < count; ++step) {
    const Index first = (goes_backward ? count - 1 - step : step) * width;
    use(Range{first, size}.before(first + width));
  }
}

struct Rect {
  Range rows;
  Range cols;

  [[nodiscard]] constexpr bool empty() const { return rows.empty() || cols.empty(); }
  [[nodiscard]] constexpr Index area() const { return rows.size() * cols.size(); }
  [[nodiscard]] constexpr Rect transposed() const { return {cols, rows}; }
  [[nodiscard]] constexpr bool contains(const Rect& other) const {
    return rows.contains(other.rows) && cols.contains(other.cols);
  }
  [[nodiscard]] constexpr Rect within(const Rect& other) const {
    return {rows.within(other.rows), cols.within(other.cols)};
  }
  [[nodiscard]] constexpr bool overlaps(const Rect& other) const { return !within(other).empty(); }
  constexpr bool operator==(const Rect&) const = default;
};

constexpr Index ceil_div(Index value, Index divisor) { return (value + divisor - 1) / divisor; }
constexpr Index round_up(Index value, Index step) { return ceil_div(value, step) * step; }

// The elements of a matrix that may be touched.
struct Mask {
  Uplo part = Uplo::full;
  bool skips_diagonal = false;
  // The diagonal's imaginary parts count as zero, whatever is stored there.
  bool real_diagonal = false;

  constexpr bool operator==(const Mask&) const = default;

  // The smallest range of `rect.rows` that holds every referenced element of `rect`.
  [[nodiscard]] constexpr Range rows_in(const Rect& rect) const {
    const Index gap = skips_diagonal ? 1 : 0;
    if (part == Uplo::lower) return rect.rows.from(rect.cols.begin + gap);
    if (part == Uplo::upper) return rect.rows.before(rect.cols.end - gap);
    return rect.rows;
  }

  [[nodiscard]] constexpr bool holds(Index row, Index col) const {
    return !rows_in({{row, row + 1}, {col, col + 1}}).empty();
  }

  // The smallest rectangle that holds every referenced element of `rect`.
  [[nodiscard]] constexpr Rect trim(const Rect& rect) const {
    if (part == Uplo::full) return rect;
    const Mask mirrored{part == Uplo::lower ? Uplo::upper : Uplo::lower, skips_diagonal};
    return {rows_in(rect), mirrored.rows_in(rect.transposed())};
  }
};

// One of the caller's matrices, or one of ours in host memory.
struct HostMatrix {
  std::byte* data = nullptr;
  Index ld = 1;
  Index element_size = 1;
  Mask mask;

  [[nodiscard]] std::byte* at(Index row, Index col) const { return data + (row + col * ld) * element_size; }
};

constexpr Rect whole(Extent extent) { return {{0, extent.rows}, {0, extent.cols}}; }

// A host matrix that knows its size.
struct HostBlock : HostMatrix, Extent {
  // `rect` starts on the diagonal unless the mask is full.
  [[nodiscard]] HostBlock block(const Rect& rect) const {
    return {{at(rect.rows.begin, rect.cols.begin), ld, element_size, mask}, {rect.rows.size(), rect.cols.size()}};
  }
  [[nodiscard]] HostBlock with(Mask other) const { return {{data, ld, element_size, other}, {rows, cols}}; }
};

inline bool is_same_view(const HostBlock& first, const HostBlock& second) {
  return first.data == second.data && first.ld == second.ld && first.element_size == second.element_size &&
         whole(first) == whole(second) && first.mask == second.mask;
}

inline void copy_referenced(const HostMatrix& from, const HostMatrix& to, const Rect& rect) {
  for (Index col = rect.cols.begin; col < rect.cols.end; ++col) {
    const Range rows = from.mask.rows_in({rect.rows, {col, col + 1}});
    if (rows.empty()) continue;
    std::memcpy(to.at(rows.begin, col), from.at(rows.begin, col),
                static_cast<std::size_t>(rows.size() * from.element_size));
  }
}

}  // namespace liftblas
