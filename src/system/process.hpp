// Other processes, as /proc shows them.
#pragma once

#include <sys/types.h>

#include <optional>
#include <string>
#include <vector>

namespace liftblas {

// One that cannot be mistaken for a later one with its number.
struct Process {
  pid_t id = 0;
  pid_t parent = 0;
  std::string started;

  // None once it has ended.
  static std::optional<Process> with_id(pid_t id);
  // From a text that begins with its name().
  static std::optional<Process> named(const std::string& text);

  [[nodiscard]] std::string name() const { return std::to_string(id) + ":" + started; }
  [[nodiscard]] std::string file(const char* name) const { return "/proc/" + std::to_string(id) + "/" + name; }
  [[nodiscard]] std::vector<Process> children() const;
};

}  // namespace liftblas
