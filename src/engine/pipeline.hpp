#pragma once

#include <array>
#include <cstddef>
#include <deque>
#include <string>

#include "engine/copy_pool.hpp"
#include "engine/device.hpp"
#include "engine/host_copy.hpp"
#include "engine/lane.hpp"
#include "engine/slicer.hpp"

namespace liftblas {

// About how many bytes a pipeline will move in all, which decides how it slices and copies them.
struct Volume {
  Index up = 0;
  Index down = 0;
  // Whether downloads run beside the uploads.
  bool overlaps = true;
};

// One device's steps on their way: host -> staging slot -> card -> staging slot -> host. It holds only those that are
// in flight.
class Pipeline {
 public:
  // `committed` is kept up to date from inside `access`, and may be null.
  Pipeline(Device& device, CopyPool& pool, Access& access, Volume volume, Committed* committed, bool keeps_times);
  ~Pipeline() { finish_copies(); }
  Pipeline(const Pipeline&) = delete;
  Pipeline& operator=(const Pipeline&) = delete;

  void upload(const Transfer& transfer);
  void compute(Compute step);
  void download(const Transfer& transfer);
  void hold_downloads(bool holds) { holds_downloads_ = holds; }
  [[nodiscard]] Index download_slice_bytes() const { return down_slicer_.slice_bytes(); }
  [[nodiscard]] Index uploaded_bytes() const { return uploaded_bytes_; }
  // How many of each have been added.
  [[nodiscard]] const Prerequisites& added() const { return added_; }
  // False while it has enough to keep every queue busy.
  [[nodiscard]] bool wants_more() const;

  // Starts whatever can start. True if anything moved.
  bool advance();
  // Waits for the host copies that have begun.
  void finish_copies();
  // All that was added has finished.
  [[nodiscard]] bool is_idle() const;

  [[nodiscard]] Device& device() const { return device_; }
  // Where the time since `start` went, for an idle pipeline that kept times.
  [[nodiscard]] std::string timeline(double start) const;

 private:
  struct Staged {
    Slice slice;
    HostCopy copy;
  };
  using Ring = std::array<Staged, Device::slot_count>;

  bool fill_slots();
  bool queue_uploads();
  bool queue_computes();
  bool queue_downloads();
  bool drain_slots();
  bool note_commits();
  // Makes `lane` wait for `after`, if all that has been queued.
  bool follow(Lane& lane, const Prerequisites& after);

  Device& device_;
  CopyPool& pool_;
  Access& access_;
  Committed* committed_;

  Lane up_;
  Lane compute_;
  Lane down_;
  Slicer up_slicer_;
  std::deque<Compute> computes_;
  Slicer down_slicer_;
  HostCopy::Manner up_manner_;
  HostCopy::Manner down_manner_;
  Ring up_ring_;
  Ring down_ring_;
  Prerequisites added_;
  bool holds_downloads_ = false;
  Index uploaded_bytes_ = 0;
  std::size_t staged_ = 0;   // upload slices given to the copy threads
  std::size_t handed_ = 0;   // download slices given to the copy threads
  std::size_t drained_ = 0;  // and written
  std::size_t commits_ = 0;  // whole downloads among those
};

}  // namespace liftblas
