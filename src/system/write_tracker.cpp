#include "system/write_tracker.hpp"

#include <fcntl.h>
#include <sys/ioctl.h>
#include <sys/syscall.h>

#include <array>
#include <atomic>

#include "system/descriptor.hpp"
#include "system/files.hpp"
#include "system/text.hpp"

namespace liftblas {
namespace {

// The kernel's interface, which the headers of older systems lack.
namespace uapi {

using Word = std::uint64_t;

struct Handshake {
  Word api = 0xAA, features = 1 << 15 /* WP_ASYNC */, ioctls = 0;
};
struct Registration {
  Word start, length, mode = 2 /* WP */, ioctls = 0;
};
struct Protection {
  Word start, length, is_on;
};
struct Region {
  Word start, end, categories;
};
struct PageScan {
  Word size = sizeof(PageScan), flags = 0, start = 0, end = 0, walk_end = 0;
  Region* regions = nullptr;
  Word region_count = 1, most_pages = 0, inverted = 0, required = 0, any_of = 0, returned = 0;
};

constexpr int user_mode_only = 1;
constexpr unsigned long handshake = _IOWR(0xAA, 0x3F, Handshake), registration = _IOWR(0xAA, 0x00, Registration),
                        protection = _IOWR(0xAA, 0x06, Protection), page_scan = _IOWR('f', 16, PageScan);
constexpr Word requires_tracked_mappings = 2;
constexpr Word wp_allowed = 1, written = 2, of_file = 4, present = 8, zero_page = 32, huge = 64;

}  // namespace uapi

// Of the process's one tracker.
constinit std::atomic<int> trackers_descriptor{-1};

// Never in the place of a standard stream that is closed.
int moved_up(const Descriptor& file) { return file ? fcntl(*file, F_DUPFD_CLOEXEC, 3) : -1; }

int open_faults(const char*& refusal) {
  // A filter may answer a call that it does not know by killing the program.
  if (number_after("Seccomp:", read_file("/proc/thread-self/status").value_or("")).value_or(0) != 0) {
    refusal = "the program runs under a seccomp filter, as in a container";
    return -1;
  }
  const Descriptor file(static_cast<int>(syscall(SYS_userfaultfd, O_CLOEXEC | uapi::user_mode_only)));
  uapi::Handshake features;
  const int number = file && ioctl(*file, uapi::handshake, &features) == 0 ? moved_up(file) : -1;
  if (number < 0) refusal = "the kernel is older than 6.7, or refuses userfaultfd";
  return number;
}

Descriptor open_pagemap() { return Descriptor(open("/proc/thread-self/pagemap", O_RDONLY | O_CLOEXEC)); }

bool are_mostly_huge(Pages pages, int pagemap) {
  std::array<uapi::Region, 8> small{};
  uapi::PageScan scan{.start = pages.begin,
                      .end = pages.end,
                      .regions = small.data(),
                      .region_count = small.size(),
                      .most_pages = (pages.end - pages.begin) / page_bytes / 32 + 1024,
                      .inverted = uapi::huge,
                      .required = uapi::huge};
  return ioctl(pagemap, uapi::page_scan, &scan) >= 0 && scan.walk_end == pages.end;
}

}  // namespace

bool are_mostly_huge(Pages pages) { return are_mostly_huge(pages, *open_pagemap()); }

const char* WriteTracker::objection(Pages pages) {
  const char* refusal = nullptr;
  if (!Descriptor(open_faults(refusal))) return refusal;
  std::vector<Pages> holders;
  refusal = find_suspect_descriptor(trackers_descriptor);
  return refusal != nullptr ? refusal : find_suspect_mapping(pages, holders);
}

const char* WriteTracker::open_files() {
  if (faults_.is_open() && pagemap_.is_open()) return nullptr;
  forget_all();
  const char* refusal = "/proc cannot be read";
  faults_.number = trackers_descriptor = open_faults(refusal);
  pagemap_.number = moved_up(open_pagemap());
  for (OwnFile* const file : {&faults_, &pagemap_}) file->identity = FileIdentity::of(file->number);
  return faults_.is_open() && pagemap_.is_open() ? nullptr : refusal;
}

bool WriteTracker::set_protection(Pages pages, bool is_on) const {
  bool has_worked = true;
  const auto set_up_to = [&](std::uintptr_t end) {
    uapi::Protection request{pages.begin, end - pages.begin, is_on ? 1U : 0U};
    if (pages.begin < end) has_worked &= ioctl(faults_.number, uapi::protection, &request) == 0;
  };
  for (const Watched& other : watched_) {
    set_up_to(std::min(other.pages.begin, pages.end));
    pages.begin = std::max(pages.begin, other.pages.end);
  }
  set_up_to(pages.end);
  return has_worked;
}

const char* WriteTracker::arm(Pages pages) {
  std::vector<Pages> holders;
  if (const char* const suspect = find_suspect_mapping(pages, holders)) return suspect;
  constexpr const char* refused = "the kernel refuses to protect the matrix's pages";
  // Each as a whole: a part would split the mapping, and the program's mremap would then fail.
  for (const Pages mapping : holders) {
    uapi::Registration request{mapping.begin, mapping.end - mapping.begin};
    if (ioctl(faults_.number, uapi::registration, &request) != 0) return refused;
  }
  if (!set_protection(pages, true)) return refused;
  // From here on, pinning a page counts as writing it.
  if (const char* const suspect = find_suspect_descriptor(faults_.number)) return suspect;
  if (!is_protected(pages)) return "some of the matrix's pages have never been written, or are swapped out";
  return find_pinned_page(pages, pagemap_.number);
}

WriteTracker::Watch WriteTracker::watch(Pages pages, const char*& refusal) {
  if (refusal = open_files(); refusal != nullptr) return Watch::none;
  // Before registering anything, which could make other pages look like those that have left a watched place.
  std::erase_if(watched_, [&](const Watched& other) { return !is_unwritten(other); });
  watched_.reserve(watched_.size() + 1);
  const auto holds_all = [&](const Watched& other) {
    return other.pages.begin <= pages.begin && pages.end <= other.pages.end;
  };
  if (pages.begin < pages.end && std::ranges::none_of(watched_, holds_all)) refusal = arm(pages);
  if (refusal != nullptr) {
    set_protection(pages, false);
    return Watch::none;
  }
  const auto place =
      std::ranges::find_if(watched_, [&](const Watched& other) { return other.pages.begin > pages.begin; });
  return watched_.insert(place, {Watch{++count_}, pages, are_mostly_huge(pages, pagemap_.number)})->watch;
}

// Every page must be protected, present, and the process's own.
bool WriteTracker::is_protected(Pages pages) const {
  using namespace uapi;
  constexpr Word forbidden = written | of_file | zero_page;
  Region good{};
  PageScan scan{.start = pages.begin,
                .end = pages.end,
                .regions = &good,
                .inverted = forbidden,
                .required = forbidden | wp_allowed | present,
                .returned = wp_allowed};
  return ioctl(pagemap_.number, page_scan, &scan) == 1 && good.start == pages.begin && good.end == pages.end;
}

// Of pages that were protected. In small pages, these two questions take a sixth of that one's time. A page that takes
// another's place lacks its protection, a new mapping fails the scan, and mincore finds the holes that the scan skips.
bool WriteTracker::is_still_protected(Pages pages) const {
  using namespace uapi;
  Region bad{};
  PageScan scan{.flags = requires_tracked_mappings,
                .start = pages.begin,
                .end = pages.end,
                .regions = &bad,
                .most_pages = 1,
                .required = written,
                .returned = written};
  if (ioctl(pagemap_.number, page_scan, &scan) != 0) return false;
  std::array<unsigned char, 8192> states;
  for (std::uintptr_t first = pages.begin; first < pages.end; first += states.size() * page_bytes) {
    const std::size_t count = std::min<std::size_t>(states.size(), (pages.end - first) / page_bytes);
    if (syscall(SYS_mincore, first, count * page_bytes, states.data()) != 0) return false;
    unsigned char all = 1;
    for (std::size_t page = 0; page < count; ++page) all &= states[page];
    if (all == 0) return false;
  }
  return true;
}

bool WriteTracker::is_unwritten(const Watched& watched) const {
  const Pages pages = watched.pages;
  return pages.begin == pages.end || (watched.is_mostly_huge ? is_protected(pages) : is_still_protected(pages));
}

bool WriteTracker::is_unwritten(Watch watch) const {
  const auto found = std::ranges::find(watched_, watch, &Watched::watch);
  return found != watched_.end() && faults_.is_open() && pagemap_.is_open() && is_unwritten(*found);
}

// The first write to a protected page is slow.
void WriteTracker::forget(Watch watch) {
  const auto found = std::ranges::find(watched_, watch, &Watched::watch);
  if (found == watched_.end()) return;
  const Pages pages = found->pages;
  watched_.erase(found);
  if (faults_.is_open()) set_protection(pages, false);
}

void WriteTracker::forget_all() {
  while (!watched_.empty()) forget(watched_.back().watch);
  for (OwnFile* const file : {&faults_, &pagemap_}) {
    if (file->is_open()) close(file->number);
    *file = {};
  }
}

}  // namespace liftblas
