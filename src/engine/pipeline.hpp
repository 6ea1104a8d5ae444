#pragma once

#include <array>
#include <cstddef>
#include <string>
#include <vector>

#include "engine/copy_pool.hpp"
#include "engine/device.hpp"
#include "engine/host_copy.hpp"
#include "engine/lane.hpp"
#include "engine/slicer.hpp"

namespace liftblas {

// One device's share of a plan on its way: caller -> slot -> card -> slot -> caller. Nothing here blocks.
class Pipeline {
 public:
  Pipeline(const Plan& plan, const DevicePlan& share, Device& device, CopyPool& pool, liftblas_math math,
           bool keeps_times);

  // Starts whatever can start. True if anything moved.
  bool advance();
  // Finishes the host copies under way, after which no thread touches the caller's memory.
  void settle();

  [[nodiscard]] bool is_done() const { return committed_.transfers == share_.downloads.size(); }
  [[nodiscard]] Progress committed() const { return committed_; }
  [[nodiscard]] Device& device() const { return device_; }

  // Where the time since `start` went, for a finished pipeline that kept times.
  [[nodiscard]] std::string timeline(double start) const;

 private:
  struct Slot {
    Slice slice;
    HostCopy copy;
  };
  using Slots = std::array<Slot, Device::slot_count>;

  bool fill_slots();
  bool queue_uploads();
  bool queue_computes();
  bool queue_downloads();
  bool drain_slots();
  bool note_commits();
  // Makes `lane` wait for `after`, if all that has been queued.
  bool follow(Lane& lane, const Prerequisites& after);

  const Plan& plan_;
  const DevicePlan& share_;
  Device& device_;
  CopyPool& pool_;
  liftblas_math math_;

  Lane up_;
  Lane compute_;
  Lane down_;
  Slicer up_slicer_;
  Slicer down_slicer_;
  HostCopy::Manner up_manner_;
  HostCopy::Manner down_manner_;
  Slots up_slots_;
  Slots down_slots_;
  // For each count of fully queued transfers, the count of the lane's operations that they take.
  std::vector<std::size_t> upload_ends_{0};
  std::vector<std::size_t> download_ends_{0};
  std::size_t staged_ = 0;   // upload slices given to the copy threads
  std::size_t handed_ = 0;   // download slices given to the copy threads
  std::size_t drained_ = 0;  // and written to the caller
  Progress committed_;
};

}  // namespace liftblas
