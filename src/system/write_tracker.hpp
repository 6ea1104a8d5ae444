// Whether pages have been written, by userfaultfd's asynchronous write protection and PAGEMAP_SCAN of Linux 6.7. Any
// doubt counts as a write. One thread uses it.
#pragma once

#include "system/file_identity.hpp"
#include "system/hidden_writers.hpp"

namespace liftblas {

// Those are quicker to look at. For any thread; false where the kernel does not say.
bool are_mostly_huge(Pages pages);

class WriteTracker {
 public:
  enum class Watch : std::uint64_t { none };

  WriteTracker() = default;
  ~WriteTracker() { forget_all(); }
  WriteTracker(const WriteTracker&) = delete;
  WriteTracker& operator=(const WriteTracker&) = delete;

  // For any thread. Why watch() would fail, as far as a quick look can tell; else null.
  static const char* objection(Pages pages);

  // On failure `refusal` says why. Read the pages only afterwards.
  Watch watch(Pages pages, const char*& refusal);
  [[nodiscard]] bool is_unwritten(Watch watch) const;
  void forget(Watch watch);
  void forget_all();

 private:
  // The program may close it, and get the number for another file.
  struct OwnFile {
    int number = -1;
    FileIdentity identity;

    [[nodiscard]] bool is_open() const { return number >= 0 && FileIdentity::of(number) == identity; }
  };
  struct Watched {
    Watch watch;
    Pages pages;
    bool is_mostly_huge;
  };

  [[nodiscard]] const char* open_files();
  [[nodiscard]] const char* arm(Pages pages);
  [[nodiscard]] bool is_protected(Pages pages) const;
  [[nodiscard]] bool is_still_protected(Pages pages) const;
  [[nodiscard]] bool is_unwritten(const Watched& watched) const;
  // Leaves out those that are watched, where protecting again would hide a write.
  bool set_protection(Pages pages, bool is_on) const;

  OwnFile faults_;
  OwnFile pagemap_;
  std::vector<Watched> watched_;  // by address
  std::uint64_t count_ = 0;
};

}  // namespace liftblas
