#pragma once

#include <algorithm>
#include <cstddef>
#include <deque>

#include "engine/steps.hpp"

namespace liftblas {

// As much of a transfer as one staging slot takes.
struct Slice {
  Transfer transfer;
  Rect rect;  // trimmed to the referenced elements, so it may be empty
  DeviceView view;
  // Of the transfer, up to and including this slice.
  Index elements = 0;

  [[nodiscard]] bool ends_transfer() const { return elements == transfer.rect.area(); }
};

// Cuts a queue's transfers into slices of whole columns, or of part of one column where that is too long.
class Slicer {
 public:
  explicit Slicer(Index slice_bytes) : slice_bytes_(slice_bytes) {}

  void add(const Transfer& transfer) { waiting_.push_back(transfer); }
  [[nodiscard]] Index slice_bytes() const { return slice_bytes_; }
  [[nodiscard]] std::size_t waiting() const { return waiting_.size(); }
  [[nodiscard]] const Transfer& transfer() const { return waiting_.front(); }

  Slice next() {
    Slice slice{transfer()};
    const auto& [matrix, all, view, after, goes_backward, scan] = slice.transfer;
    const auto take = [backward = goes_backward](Range range, Index done, Index most) {
      return backward ? range.within({range.end - done - most, range.end - done})
                      : range.within({range.begin + done, range.begin + done + most});
    };
    const Index capacity = slice_bytes_ / matrix.element_size;
    const Index height = all.rows.size();
    const auto next_columns = [&](Index count) {
      return Rect{take(slice.transfer.rect.rows, elements_ % height, capacity),
                  take(slice.transfer.rect.cols, elements_ / height, std::max<Index>(count, 1))};
    };
    // A triangle's short columns would leave slots half empty, and each slice has its price. But the wider a slice is,
    // the more of it is beyond the diagonal.
    const Index full_columns = capacity / height;
    Index quarters = matrix.mask.part == Uplo::full ? 4 : 12;
    while (quarters > 4 && matrix.mask.trim(next_columns(full_columns * quarters / 4)).area() > capacity) --quarters;
    const Rect rect = next_columns(full_columns * quarters / 4);
    slice.elements = elements_ += rect.area();
    slice.rect = matrix.mask.trim(rect);
    const Index skipped = slice.rect.rows.begin - all.rows.begin + (slice.rect.cols.begin - all.cols.begin) * view.ld;
    slice.view = {view.address + skipped * matrix.element_size, view.ld};
    if (slice.ends_transfer()) {
      waiting_.pop_front();
      elements_ = 0;
    }
    return slice;
  }

 private:
  std::deque<Transfer> waiting_;
  Index slice_bytes_;
  Index elements_ = 0;
};

}  // namespace liftblas
