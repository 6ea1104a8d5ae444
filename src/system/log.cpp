#include "system/log.hpp"

#include <fcntl.h>
#include <sys/uio.h>
#include <unistd.h>

#include <array>
#include <atomic>
#include <cerrno>
#include <cstring>

#include "system/shield.hpp"

namespace liftblas {
namespace {

std::atomic<const char*> log_path;

int open_log(const char* path) {
  return open(path, O_WRONLY | O_APPEND | O_CREAT | O_CLOEXEC | O_NOCTTY | O_NONBLOCK, 0666);
}

void write_line(const char* path, std::string_view prefix, std::initializer_list<std::string_view> parts) {
  std::array<iovec, 32> pieces{};
  int count = 0;
  const auto add = [&](std::string_view text) { pieces[count++] = {const_cast<char*>(text.data()), text.size()}; };
  add(prefix);
  for (const std::string_view part : parts) {
    if (count + 1 < static_cast<int>(pieces.size())) add(part);
  }
  add("\n");
  const Shield shield;
  // Opened for each line: a daemon may close any descriptor that we kept, and reuse its number.
  const int file = path == nullptr ? -1 : open_log(path);
  [[maybe_unused]] const ssize_t written = writev(file >= 0 ? file : STDERR_FILENO, pieces.data(), count);
  if (file >= 0) close(file);
}

}  // namespace

void log_to_file(const char* path) {
  const int file = open_log(path);
  if (file < 0)
    return warn({"LIFTBLAS_LOG_FILE=", path, " cannot be written: ", std::strerror(errno), "; using standard error"});
  close(file);
  log_path = path;
}

void log_line(std::initializer_list<std::string_view> parts) { write_line(log_path, "liftblas: ", parts); }

void warn(std::initializer_list<std::string_view> parts) { write_line(log_path, "liftblas: warning: ", parts); }

void die(std::string_view reason) {
  if (const char* path = log_path) write_line(path, "liftblas: error: ", {reason});
  write_line(nullptr, "liftblas: error: ", {reason});
  _exit(127);
}

}  // namespace liftblas
