#pragma once

#include <algorithm>
#include <cstddef>
#include <span>

#include "planner/plan.hpp"

namespace liftblas {

// As much of a transfer as one staging slot takes.
struct Slice {
  const Transfer* transfer = nullptr;
  Rect rect;  // trimmed to the referenced elements, so it may be empty
  DeviceView view;
  // The transfers and elements up to and including this slice.
  Progress progress;

  [[nodiscard]] bool ends_transfer() const { return progress.elements == 0; }
};

// Cuts a queue's transfers into slices of whole columns, or of part of one column where that is too long.
class Slicer {
 public:
  Slicer(const Plan& plan, std::span<const Transfer> transfers, Index slice_bytes, bool backward)
      : plan_(plan), transfers_(transfers), slice_bytes_(slice_bytes), backward_(backward) {}

  [[nodiscard]] bool is_done() const { return at_.transfers == transfers_.size(); }
  [[nodiscard]] const Transfer& transfer() const { return transfers_[at_.transfers]; }

  Slice next() {
    const Transfer& current = transfer();
    const HostMatrix& matrix = plan_.matrix(current.operand);
    const Rect& all = current.rect;
    const Index capacity = slice_bytes_ / matrix.element_size;
    const Index height = all.rows.size();
    const Rect rect{take(all.rows, at_.elements % height, capacity),
                    take(all.cols, at_.elements / height, std::max<Index>(capacity / height, 1))};
    at_.elements += rect.area();
    if (at_.elements == all.area()) at_ = {at_.transfers + 1, 0};

    const Rect trimmed = matrix.mask.trim(rect);
    const Index skipped = trimmed.rows.begin - all.rows.begin + (trimmed.cols.begin - all.cols.begin) * current.view.ld;
    return {&current, trimmed, {current.view.offset + skipped * matrix.element_size, current.view.ld}, at_};
  }

 private:
  [[nodiscard]] Range take(Range range, Index done, Index most) const {
    return backward_ ? range.within({range.end - done - most, range.end - done})
                     : range.within({range.begin + done, range.begin + done + most});
  }

  const Plan& plan_;
  std::span<const Transfer> transfers_;
  Index slice_bytes_;
  bool backward_;
  Progress at_;
};

}  // namespace liftblas
