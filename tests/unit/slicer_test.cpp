#include "engine/slicer.hpp"

#include <gtest/gtest.h>

#include <vector>

namespace liftblas {
namespace {

std::vector<Slice> slices_of(Index order, Uplo part, bool goes_backward, Index slot_elements) {
  Slicer slicer(slot_elements * 8);
  slicer.add({{nullptr, order, 8, {part}}, {{0, order}, {0, order}}, {0, order}, {}, goes_backward});
  std::vector<Slice> slices;
  while (slicer.waiting() > 0) slices.push_back(slicer.next());
  return slices;
}

void expect_each_element_once(Index order, Uplo part, bool goes_backward, Index slot_elements) {
  std::vector<int> visits(order * order);
  for (const Slice& slice : slices_of(order, part, goes_backward, slot_elements)) {
    if (slice.rect.empty()) continue;
    ASSERT_LE(slice.rect.area(), slot_elements);
    for (Index col = slice.rect.cols.begin; col < slice.rect.cols.end; ++col) {
      for (Index row = slice.rect.rows.begin; row < slice.rect.rows.end; ++row) ++visits[row + col * order];
    }
  }
  for (Index col = 0; col < order; ++col) {
    const Range rows = Mask{part}.rows_in({{0, order}, {col, col + 1}});
    for (Index row = rows.begin; row < rows.end; ++row) ASSERT_EQ(visits[row + col * order], 1) << row << " " << col;
  }
}

TEST(Slices, FitTheSlotAndHoldEachReferencedElementOnce) {
  for (const Uplo part : {Uplo::full, Uplo::lower, Uplo::upper}) {
    for (const Index slot_elements : {7, 52, 53, 54, 106, 300, 1000, 5000}) {
      SCOPED_TRACE(slot_elements);
      expect_each_element_once(53, part, false, slot_elements);
      expect_each_element_once(53, part, true, slot_elements);
    }
  }
}

TEST(Slices, OfATriangleAreWellFilledAndCarryLittlePadding) {
  constexpr Index order = 4096, slot_elements = 512 << 10;
  EXPECT_EQ(slices_of(order, Uplo::full, false, slot_elements).size(), 32U);
  for (const Uplo part : {Uplo::lower, Uplo::upper}) {
    const std::vector<Slice> slices = slices_of(order, part, false, slot_elements);
    EXPECT_LE(slices.size(), 21U);
    Index moved = 0;
    for (const Slice& slice : slices) moved += slice.rect.area();
    EXPECT_LT(moved, order * order / 2 * 107 / 100);
  }
}

}  // namespace
}  // namespace liftblas
