#include "engine/pipeline.hpp"

#include <algorithm>

namespace liftblas {
namespace {

Index bytes_in(const Plan& plan, const std::vector<Transfer>& transfers) {
  Index bytes = 0;
  for (const Transfer& transfer : transfers) bytes += transfer.rect.area() * plan.matrix(transfer.operand).element_size;
  return bytes;
}

// Large slices cost fewer driver calls, but a small call needs several to overlap its copies with the bus.
Index slice_bytes(const Plan& plan, const std::vector<Transfer>& transfers, Index slot_bytes) {
  Index size = 512 << 10;
  for (const Index bytes = bytes_in(plan, transfers); size * 8 < bytes;) size *= 2;
  return std::min(size, slot_bytes);
}

}  // namespace

Pipeline::Pipeline(const Plan& plan, const DevicePlan& share, Device& device, CopyPool& pool, liftblas_math math,
                   bool keeps_times)
    : plan_(plan),
      share_(share),
      device_(device),
      pool_(pool),
      math_(math),
      up_(device, LIFTBLAS_QUEUE_UP, keeps_times),
      compute_(device, LIFTBLAS_QUEUE_COMPUTE, keeps_times),
      down_(device, LIFTBLAS_QUEUE_DOWN, keeps_times),
      up_slicer_(plan, share.uploads, slice_bytes(plan, share.uploads, device.slot_bytes()), false),
      down_slicer_(plan, share.downloads, slice_bytes(plan, share.downloads, device.slot_bytes()),
                   plan.commits_backward),
      up_manner_(HostCopy::upload_manner(bytes_in(plan, share.uploads), pool.helpers() + 1)),
      down_manner_(HostCopy::download_manner(bytes_in(plan, share.downloads))) {
  upload_ends_.reserve(share.uploads.size() + 1);
  download_ends_.reserve(share.downloads.size() + 1);
}

bool Pipeline::advance() {
  bool moved = up_.poll();
  moved |= fill_slots();
  moved |= queue_uploads();
  moved |= compute_.poll();
  moved |= queue_computes();
  moved |= down_.poll();
  moved |= drain_slots();
  moved |= note_commits();
  moved |= queue_downloads();
  return moved;
}

void Pipeline::settle() {
  for (const Slots* slots : {&up_slots_, &down_slots_}) {
    for (const Slot& slot : *slots) pool_.finish(slot.copy);
  }
  note_commits();
}

bool Pipeline::follow(Lane& lane, const Prerequisites& after) {
  if (after.uploads >= upload_ends_.size() || after.computes > compute_.queued() ||
      after.downloads >= download_ends_.size()) {
    return false;
  }
  lane.follow(up_, upload_ends_[after.uploads]);
  lane.follow(compute_, after.computes);
  lane.follow(down_, download_ends_[after.downloads]);
  return true;
}

bool Pipeline::fill_slots() {
  const std::size_t before = staged_;
  for (; !up_slicer_.is_done() && staged_ - up_.finished() < Device::slot_count; ++staged_) {
    if (up_slicer_.transfer().after.commits > committed_.transfers) break;
    Slot& slot = up_slots_[staged_ % Device::slot_count];
    slot.slice = up_slicer_.next();
    slot.copy.start(pool_, up_manner_, plan_.matrix(slot.slice.transfer->operand), slot.slice.rect,
                    device_.slot(LIFTBLAS_QUEUE_UP, staged_));
  }
  return staged_ > before;
}

bool Pipeline::queue_uploads() {
  const std::size_t before = up_.queued();
  while (up_.queued() < staged_) {
    const auto& [slice, copy] = up_slots_[up_.queued() % Device::slot_count];
    if (!copy.is_done() || !follow(up_, slice.transfer->after)) break;
    if (!slice.rect.empty()) {
      device_.upload(device_.slot(LIFTBLAS_QUEUE_UP, up_.queued()), slice.rect, slice.view,
                     plan_.matrix(slice.transfer->operand).element_size);
    }
    up_.mark();
    if (slice.ends_transfer()) upload_ends_.push_back(up_.queued());
  }
  return up_.queued() > before;
}

// One at a time: a launch is slow enough for the bus to run dry behind several.
bool Pipeline::queue_computes() {
  if (compute_.queued() == share_.computes.size() || compute_.is_full()) return false;
  const Compute& step = share_.computes[compute_.queued()];
  if (!follow(compute_, step.after)) return false;
  device_.compute(step, math_);
  compute_.mark();
  return true;
}

bool Pipeline::queue_downloads() {
  const std::size_t before = down_.queued();
  while (!down_slicer_.is_done() && down_.queued() - drained_ < Device::slot_count) {
    if (!follow(down_, down_slicer_.transfer().after)) break;
    Slice& slice = down_slots_[down_.queued() % Device::slot_count].slice;
    slice = down_slicer_.next();
    if (!slice.rect.empty()) {
      device_.download(device_.slot(LIFTBLAS_QUEUE_DOWN, down_.queued()), slice.rect, slice.view,
                       plan_.matrix(Operand::c).element_size);
    }
    down_.mark();
    if (slice.ends_transfer()) download_ends_.push_back(down_.queued());
  }
  return down_.queued() > before;
}

bool Pipeline::drain_slots() {
  const std::size_t before = handed_;
  for (; handed_ < down_.finished(); ++handed_) {
    auto& [slice, copy] = down_slots_[handed_ % Device::slot_count];
    copy.start(pool_, down_manner_, plan_.matrix(Operand::c), slice.rect, device_.slot(LIFTBLAS_QUEUE_DOWN, handed_));
  }
  return handed_ > before;
}

bool Pipeline::note_commits() {
  const std::size_t before = drained_;
  for (; drained_ < handed_; ++drained_) {
    const auto& [slice, copy] = down_slots_[drained_ % Device::slot_count];
    if (!copy.is_done()) break;
    committed_ = slice.progress;
  }
  return drained_ > before;
}

}  // namespace liftblas
