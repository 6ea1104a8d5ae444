// The file that holds a ledger. It lies in memory, and its path ends with the process that made it. The guest uses this
// too, so it needs no C++ runtime.
#pragma once

#include <fcntl.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include <array>
#include <cstdint>
#include <cstdio>
#include <cstdlib>

#include "system/clock.hpp"

namespace liftblas {

inline constexpr const char* ledger_variable = "LIFTBLAS_LEDGER";
inline constexpr off_t ledger_bytes = 5 << 20;

using LedgerSignature = std::array<char, 24>;
// The number changes with the layout.
inline constexpr LedgerSignature ledger_signature{"liftblas ledger 5"};

struct LedgerHead {
  LedgerSignature signature = ledger_signature;
  double created = 0;
  // That slows them, so it is only for a report that was asked for ahead.
  bool counts_small_calls = false;
  // The Python package's mark for the line that its program is on, while it follows that; else 0.
  std::uint64_t source_line = 0;
};

// Names a new one in the environment, and returns its descriptor, or -1.
inline int create_ledger(bool counts_small_calls) {
  const int made = memfd_create("liftblas-ledger", MFD_CLOEXEC);
  // It must not stand in for a standard stream that is closed.
  const int file = fcntl(made, F_DUPFD_CLOEXEC, 3);
  close(made);
  std::array<char, 48> path{};
  std::snprintf(path.data(), path.size(), "/proc/%d/fd/%d", getpid(), file);
  const LedgerHead head{.created = now(), .counts_small_calls = counts_small_calls};
  if (ftruncate(file, ledger_bytes) == 0 && pwrite(file, &head, sizeof head, 0) > 0 &&
      setenv(ledger_variable, path.data(), 1) == 0)
    return file;
  close(file);
  return -1;
}

// The one that the environment names, or -1. Once its maker has ended, that path may lead to any other file.
inline int open_ledger() {
  const char* const path = secure_getenv(ledger_variable);
  struct stat facts {};
  if (path == nullptr || stat(path, &facts) != 0 || !S_ISREG(facts.st_mode) || facts.st_size != ledger_bytes) return -1;
  const int file = open(path, O_RDWR | O_CLOEXEC);
  LedgerSignature signature{};
  if (pread(file, &signature, sizeof signature, 0) > 0 && signature == ledger_signature) return file;
  close(file);
  return -1;
}

}  // namespace liftblas
