#include "system/hidden_writers.hpp"

#include <sched.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <charconv>
#include <csignal>

#include "system/files.hpp"
#include "system/text.hpp"

namespace liftblas {
namespace {

constexpr const char* has_suspect = "the program has a device, io_uring or the like open, which could write unseen";
constexpr const char* lacks_proc = "/proc cannot be read";

// By the name that /proc gives it.
bool is_harmless(std::string_view name) {
  const auto starts = [&](std::string_view start) { return name.starts_with(start); };
  if (starts("/dev/")) {
    return std::ranges::any_of(std::array{"/dev/null", "/dev/zero", "/dev/full", "/dev/random", "/dev/urandom",
                                          "/dev/tty", "/dev/pts/", "/dev/ptmx", "/dev/console", "/dev/shm/"},
                               starts);
  }
  if (!starts("anon_inode:")) return !starts("/[aio]");
  return std::ranges::any_of(std::array{"anon_inode:[eventfd]", "anon_inode:[eventpoll]", "anon_inode:[timerfd]",
                                        "anon_inode:[signalfd]", "anon_inode:[pidfd]", "anon_inode:inotify"},
                             starts);
}

}  // namespace

const char* find_suspect_descriptor(int own) {
  const std::string folder = "/proc/thread-self/fd/";
  // The listing has one of its own.
  const std::vector<std::string> numbers = files_in(folder);
  if (numbers.empty()) return lacks_proc;
  for (const std::string& number : numbers) {
    std::array<char, 64> name{};
    if (to_count(number) != own && readlink((folder + number).c_str(), name.data(), name.size() - 1) > 0 &&
        !is_harmless(name.data()))
      return has_suspect;
  }
  return nullptr;
}

const char* find_suspect_mapping(Pages pages, std::vector<Pages>& holders) {
  const std::string lines = read_file("/proc/thread-self/maps", 1 << 26).value_or("");
  for (const std::string_view line : split(lines, "\n")) {
    // Addresses, rights, offset, device, inode and name.
    const std::vector<std::string_view> fields = split(line, " ");
    if (fields.size() < 5) return lacks_proc;
    if (fields.size() > 5 && !is_harmless(fields[5])) return has_suspect;
    Pages mapping;
    std::from_chars(std::from_chars(line.begin(), line.end(), mapping.begin, 16).ptr + 1, line.end(), mapping.end, 16);
    if (mapping.end <= pages.begin || pages.end <= mapping.begin) continue;
    if (!fields[1].ends_with('p') || fields[4] != "0") return "the matrix lies in shared memory or a mapped file";
    holders.push_back(mapping);
  }
  return lines.empty() ? lacks_proc : nullptr;
}

// A fork shares every page with the child but those that are pinned, which it copies at once.
const char* find_pinned_page(Pages pages, int pagemap) {
  // It has no descriptors of its own, runs no handler, and its end sends no signal.
  const auto child = static_cast<pid_t>(syscall(SYS_clone, CLONE_FILES | CLONE_UNTRACED, 0, 0, 0, 0));
  if (child < 0) return "the system refuses the short-lived process that shows pinned pages";
  if (child == 0) {
    const timespec longest{1, 0};
    syscall(SYS_nanosleep, &longest, nullptr);
    syscall(SYS_exit_group, 0);
  }
  const char* found = nullptr;
  std::array<std::uint64_t, 2048> entries{};
  for (std::uintptr_t page = pages.begin / page_bytes; page < pages.end / page_bytes && found == nullptr;
       page += entries.size()) {
    const std::size_t count = std::min<std::size_t>(entries.size(), pages.end / page_bytes - page);
    const auto is_exclusive = [](std::uint64_t entry) { return (entry >> 56 & 1) != 0; };
    if (pread(pagemap, entries.data(), 8 * count, static_cast<off_t>(8 * page)) != static_cast<ssize_t>(8 * count)) {
      found = lacks_proc;
    } else if (std::any_of(entries.begin(), entries.begin() + count, is_exclusive)) {
      found = "some of the matrix's pages are pinned for a device";
    }
  }
  kill(child, SIGKILL);
  waitpid(child, nullptr, __WCLONE);
  return found;
}

}  // namespace liftblas
