#include "system/log.hpp"

#include <fcntl.h>
#include <poll.h>
#include <sys/uio.h>
#include <unistd.h>

#include <array>
#include <atomic>
#include <cerrno>
#include <cstring>
#include <optional>
#include <span>

#include "system/signal_block.hpp"

namespace liftblas {
namespace {

std::atomic<const char*> log_path;
std::optional<FileIdentity> first_standard_error;

int open_log(const char* path) {
  return open(path, O_WRONLY | O_APPEND | O_CREAT | O_CLOEXEC | O_NOCTTY | O_NONBLOCK, 0666);
}

// A failed write raises one of these, which would end the program.
bool write_quietly(int file, std::span<const iovec> pieces) {
  sigset_t raised_by_writes;
  sigemptyset(&raised_by_writes);
  sigset_t pending;
  sigpending(&pending);
  for (const int signal : {SIGPIPE, SIGXFSZ}) {
    if (sigismember(&pending, signal) == 0) sigaddset(&raised_by_writes, signal);
  }
  ssize_t bytes = 0;
  for (const iovec& piece : pieces) bytes += static_cast<ssize_t>(piece.iov_len);
  const ssize_t written = writev(file, pieces.data(), static_cast<int>(pieces.size()));
  const timespec no_time{};
  if (written != bytes) sigtimedwait(&raised_by_writes, nullptr, &no_time);
  return written == bytes;
}

// Opened each time: a daemon may close any descriptor that we kept, and reuse its number.
bool append(const char* path, std::span<const iovec> pieces) {
  const int file = open_log(path);
  if (file < 0) return false;
  const bool is_written = write_quietly(file, pieces);
  close(file);
  return is_written;
}

// A program that has closed its standard error gets that number for the next file that it opens. A redirection looks
// the same, so of those only the kinds that are plainly meant for messages count.
bool has_standard_error() {
  struct stat file {};
  if (fstat(STDERR_FILENO, &file) != 0) return false;
  const FileIdentity identity{file.st_dev, file.st_ino};
  if (!first_standard_error || identity == first_standard_error || identity == FileIdentity::of(STDOUT_FILENO))
    return true;
  if (first_standard_error == FileIdentity{} || (fcntl(STDERR_FILENO, F_GETFD) & FD_CLOEXEC) != 0) return false;
  const bool is_log = S_ISREG(file.st_mode) && (file.st_nlink == 0 || (fcntl(STDERR_FILENO, F_GETFL) & O_APPEND) != 0);
  return is_log || S_ISFIFO(file.st_mode) || S_ISCHR(file.st_mode);
}

void write_line(bool is_warning, std::initializer_list<std::string_view> parts) {
  std::array<iovec, 16> pieces{};
  std::size_t count = 0;
  const auto add = [&](std::string_view text) { pieces[count++] = {const_cast<char*>(text.data()), text.size()}; };
  add(is_warning ? warning_prefix : "liftblas: ");
  for (const std::string_view part : parts) {
    if (count + 1 < pieces.size()) add(part);
  }
  add("\n");
  SignalBlock signal_block;
  if (const char* path = log_path; path != nullptr && (append(path, std::span(pieces).first(count)) || !is_warning))
    return;
  if (!has_standard_error()) return;
  // A pager may leave the pipe full for as long as it likes.
  for (pollfd room{STDERR_FILENO, POLLOUT}; poll(&room, 1, 50) == 0;) signal_block.let_signals_in();
  write_quietly(STDERR_FILENO, std::span(pieces).first(count));
}

}  // namespace

void note_first_standard_error(FileIdentity identity) { first_standard_error = identity; }

void log_to_file(const char* path) {
  const int file = open_log(path);
  if (file < 0)
    return warn({"LIFTBLAS_LOG_FILE=", path, " cannot be written: ", std::strerror(errno), "; using standard error"});
  close(file);
  log_path = path;
}

void log_line(std::initializer_list<std::string_view> parts) { write_line(false, parts); }

void warn(std::initializer_list<std::string_view> parts) { write_line(true, parts); }

void die(std::string_view reason, int status) {
  log_line({"error: ", reason});
  if (log_path.exchange(nullptr) != nullptr) log_line({"error: ", reason});
  _exit(status);
}

}  // namespace liftblas
