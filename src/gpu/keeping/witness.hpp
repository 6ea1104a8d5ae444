// What the inputs that the route counts on hold now. That is known from their hash, or from an earlier hash and the
// kernel's word that nothing has written to them since. It is the worker's, and outlives all that the card holds.
#pragma once

#include "engine/run.hpp"
#include "router/keeping.hpp"
#include "system/write_tracker.hpp"

namespace liftblas {

class Witness {
 public:
  // Of the request's input. Throws Declined if that is not as the request needs it.
  std::shared_ptr<const Contents> contents_of(Run& run, const HashKey& key, Type type, const KeepingRequest& request,
                                              KeepingReport& report);
  void stop_tracking();

 private:
  struct Known {
    HostBlock input;
    std::shared_ptr<const Contents> contents;
    WriteTracker::Watch watch = WriteTracker::Watch::none;
    // The parts of its first and last page, which it shares with other data.
    std::vector<std::byte> ends;
    Index uses_of_watch = 0;
    // Watches that were soon lost to writes that changed nothing.
    int false_alarms = 0;
  };

  Known& known_of(const HostBlock& input);
  [[nodiscard]] bool is_unwritten(Run& run, const Known& known) const;

  WriteTracker tracker_;
  std::vector<Known> known_;  // the latest last
};

}  // namespace liftblas
