#include "engine/pipeline.hpp"

#include <algorithm>

namespace liftblas {
namespace {

// Several times what the lanes hold, so that the uploads can run ahead of the card.
constexpr std::size_t most_waiting_steps = 128;

// Large slices cost fewer driver calls, but a small call needs several to overlap its copies with the bus.
Index slice_bytes(Index total_bytes, Index slot_bytes) {
  Index size = 512 << 10;
  while (size * 8 < total_bytes && size < slot_bytes) size *= 2;
  return std::min(size, slot_bytes);
}

double bytes_in(const Slice& slice) {
  return slice.rect.empty() ? 0 : static_cast<double>(slice.rect.area() * slice.transfer.matrix.element_size);
}

}  // namespace

Pipeline::Pipeline(Device& device, CopyPool& pool, Access& access, Volume volume, Committed* committed,
                   bool keeps_times)
    : device_(device),
      pool_(pool),
      access_(access),
      committed_(committed),
      up_(device, LIFTBLAS_QUEUE_UP, keeps_times),
      compute_(device, LIFTBLAS_QUEUE_COMPUTE, keeps_times),
      down_(device, LIFTBLAS_QUEUE_DOWN, keeps_times),
      up_slicer_(slice_bytes(volume.up, device.slot_bytes())),
      down_slicer_(slice_bytes(volume.down, device.slot_bytes())),
      up_manner_(HostCopy::upload_manner(volume.up, volume.overlaps, pool.helpers() + 1)),
      down_manner_(HostCopy::download_manner(volume.down)) {}

void Pipeline::finish_copies() {
  for (const Ring* ring : {&up_ring_, &down_ring_}) {
    for (const Staged& staged : *ring) pool_.finish(staged.copy);
  }
}

void Pipeline::upload(const Transfer& transfer) {
  up_slicer_.add(transfer);
  ++added_.uploads;
}

void Pipeline::compute(Compute step) {
  computes_.push_back(std::move(step));
  ++added_.computes;
}

void Pipeline::download(const Transfer& transfer) {
  down_slicer_.add(transfer);
  ++added_.downloads;
}

bool Pipeline::wants_more() const {
  return std::max({up_slicer_.waiting(), computes_.size(), down_slicer_.waiting()}) < most_waiting_steps;
}

bool Pipeline::is_idle() const {
  return commits_ == added_.downloads && compute_.finished() == added_.computes && up_slicer_.waiting() == 0 &&
         up_.finished() == staged_;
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

bool Pipeline::follow(Lane& lane, const Prerequisites& after) {
  if (after.uploads > up_.queued_steps() || after.computes > compute_.queued_steps() ||
      after.downloads > down_.queued_steps()) {
    return false;
  }
  lane.follow(up_, after.uploads);
  lane.follow(compute_, after.computes);
  lane.follow(down_, after.downloads);
  return true;
}

bool Pipeline::fill_slots() {
  const std::size_t before = staged_;
  for (; up_slicer_.waiting() > 0 && staged_ - up_.finished() < Device::slot_count; ++staged_) {
    if (up_slicer_.transfer().after.commits > commits_ || !access_.try_enter()) break;
    auto& [slice, copy] = up_ring_[staged_ % Device::slot_count];
    slice = up_slicer_.next();
    copy.start(pool_, access_, up_manner_, slice.transfer, slice.rect, device_.slot(LIFTBLAS_QUEUE_UP, staged_));
    access_.leave();
  }
  return staged_ > before;
}

bool Pipeline::queue_uploads() {
  const std::size_t before = up_.queued();
  while (up_.queued() < staged_) {
    const auto& [slice, copy] = up_ring_[up_.queued() % Device::slot_count];
    if (!copy.is_done() || !follow(up_, slice.transfer.after)) break;
    if (!slice.rect.empty()) {
      device_.upload(device_.slot(LIFTBLAS_QUEUE_UP, up_.queued()), slice.rect, slice.view,
                     slice.transfer.matrix.element_size);
    }
    up_.mark(slice.ends_transfer(), bytes_in(slice));
    uploaded_bytes_ += static_cast<Index>(bytes_in(slice));
  }
  return up_.queued() > before;
}

// One at a time: a launch is slow enough for the bus to run dry behind several.
bool Pipeline::queue_computes() {
  if (computes_.empty() || compute_.is_full() || !follow(compute_, computes_.front().after)) return false;
  const Compute& step = computes_.front();
  step.launch(device_);
  compute_.mark(true, step.flops, step.label);
  computes_.pop_front();
  return true;
}

bool Pipeline::queue_downloads() {
  const std::size_t before = down_.queued();
  while (!holds_downloads_ && down_slicer_.waiting() > 0 && down_.queued() - drained_ < Device::slot_count) {
    if (!follow(down_, down_slicer_.transfer().after)) break;
    Slice& slice = down_ring_[down_.queued() % Device::slot_count].slice;
    slice = down_slicer_.next();
    if (!slice.rect.empty()) {
      device_.download(device_.slot(LIFTBLAS_QUEUE_DOWN, down_.queued()), slice.rect, slice.view,
                       slice.transfer.matrix.element_size);
    }
    down_.mark(slice.ends_transfer(), bytes_in(slice));
  }
  return down_.queued() > before;
}

// A slice is whole in host memory by now, so once its copy has begun nothing can keep it from being written.
bool Pipeline::drain_slots() {
  const std::size_t before = handed_;
  for (; handed_ < down_.finished() && access_.try_enter(); ++handed_) {
    auto& [slice, copy] = down_ring_[handed_ % Device::slot_count];
    if (committed_ != nullptr) *committed_ = {slice.transfer.rect, slice.elements};
    copy.start(pool_, access_, down_manner_, slice.transfer, slice.rect, device_.slot(LIFTBLAS_QUEUE_DOWN, handed_));
    access_.leave();
  }
  return handed_ > before;
}

bool Pipeline::note_commits() {
  const std::size_t before = drained_;
  for (; drained_ < handed_; ++drained_) {
    const auto& [slice, copy] = down_ring_[drained_ % Device::slot_count];
    if (!copy.is_done()) break;
    if (slice.ends_transfer()) ++commits_;
  }
  return drained_ > before;
}

std::string Pipeline::timeline(double start) const {
  return up_.total_line("upload", start, 1e9, "gb_per_s") + compute_.total_line("compute", start, 1e12, "tflops") +
         down_.total_line("download", start, 1e9, "gb_per_s") + compute_.step_lines(start);
}

}  // namespace liftblas
