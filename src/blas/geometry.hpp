// Index ranges, rectangles, and the part of a matrix that a call refers to.
#pragma once

#include <algorithm>
#include <cstddef>

#include "blas/call.hpp"
#include "blas/shape.hpp"

namespace liftblas {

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

  // The smallest range of `rect.rows` that holds every referenced element of `rect`.
  [[nodiscard]] constexpr Range rows_in(const Rect& rect) const {
    const Index gap = skips_diagonal ? 1 : 0;
    if (part == Uplo::lower) return rect.rows.from(rect.cols.begin + gap);
    if (part == Uplo::upper) return rect.rows.before(rect.cols.end - gap);
    return rect.rows;
  }

  // The smallest rectangle that holds every referenced element of `rect`.
  [[nodiscard]] constexpr Rect trim(const Rect& rect) const {
    if (part == Uplo::full) return rect;
    const Mask mirrored{part == Uplo::lower ? Uplo::upper : Uplo::lower, skips_diagonal};
    return {rows_in(rect), mirrored.rows_in(rect.transposed())};
  }
};

// One of a call's matrices in the caller's memory.
struct HostMatrix {
  std::byte* data = nullptr;
  Index ld = 1;
  Index element_size = 1;
  Mask mask;

  [[nodiscard]] std::byte* at(Index row, Index col) const { return data + (row + col * ld) * element_size; }
};

constexpr Rect whole(Extent extent) { return {{0, extent.rows}, {0, extent.cols}}; }

constexpr Mask mask_of(const Call& call, Operand operand) {
  const bool triangular =
      operand == Operand::a ? has_side(call.family) : operand == Operand::c && writes_triangle(call.family);
  if (!triangular) return {};
  return {call.uplo, is_in_place(call.family) && call.diag == Diag::unit, is_hermitian(call.family)};
}

// The bytes of an operand's referenced elements. B counts as nothing where it is another operand.
constexpr double bytes_of(const Call& call, Operand operand) {
  if (operand == Operand::b && (is_rank_k(call.family) || is_in_place(call.family))) return 0;
  const auto [rows, cols] = extent_of(call, operand);
  const double share = mask_of(call, operand).part == Uplo::full ? 1 : 0.5;
  return share * static_cast<double>(rows) * static_cast<double>(cols) * static_cast<double>(element_size(call.type));
}

inline HostMatrix matrix_of(const Call& call, Operand operand) {
  const void* data = operand == Operand::a ? call.a : operand == Operand::b ? call.b : call.c;
  const Index ld = operand == Operand::a ? call.lda : operand == Operand::b ? call.ldb : call.ldc;
  return {static_cast<std::byte*>(const_cast<void*>(data)), ld, element_size(call.type), mask_of(call, operand)};
}

}  // namespace liftblas
