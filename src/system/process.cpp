#include "system/process.hpp"

#include "system/files.hpp"
#include "system/text.hpp"

namespace liftblas {

std::optional<Process> Process::with_id(pid_t id) {
  const std::string stat = read_file(Process{id}.file("stat")).value_or("");
  // After the name, which may hold anything, come the state, the parent and, as the 20th field, the start.
  const std::vector<std::string_view> fields = split(std::string_view(stat).substr(stat.rfind(')') + 1), " ");
  if (fields.size() < 20 || fields[0] == "Z") return {};
  return Process{id, to_count(fields[1]).value_or(0), std::string(fields[19])};
}

std::optional<Process> Process::named(const std::string& text) {
  const std::vector<std::string_view> parts = split(text, ":");
  const std::optional<Process> process = parts.size() < 2 ? std::nullopt : with_id(to_count(parts[0]).value_or(0));
  return process && process->started == parts[1] ? process : std::nullopt;
}

std::vector<Process> Process::children() const {
  std::vector<Process> all;
  for (const std::string& thread : files_in(file("task"))) {
    const std::string list = read_file(file("task/").append(thread).append("/children")).value_or("");
    for (const std::string_view number : split(list, " ")) {
      if (const std::optional<Process> child = with_id(to_count(number).value_or(0))) all.push_back(*child);
    }
  }
  return all;
}

}  // namespace liftblas
