#include "system/cgroups.hpp"

#include <algorithm>
#include <vector>

#include "system/files.hpp"
#include "system/text.hpp"

namespace liftblas {
namespace {

// The folders of the process's groups that `controller` may be in, and of all groups above them.
std::vector<std::string> folders_for(const Cgroups& groups, std::string_view controller) {
  std::vector<std::string> folders;
  for (const std::string_view line : split(groups.membership, "\n")) {
    // id:controllers:path, where version 2 names no controllers
    const std::size_t first = line.find(':');
    const std::size_t second = line.find(':', first + 1);
    if (second == std::string_view::npos) continue;
    const std::string_view controllers = line.substr(first + 1, second - first - 1);
    const std::vector<std::string_view> names = split(controllers, ",");
    if (!names.empty() && std::ranges::find(names, controller) == names.end()) continue;
    const std::string mount = names.empty() ? groups.root : groups.root + "/" + std::string(controllers);
    for (std::string path(line.substr(second + 1));; path = folder_of(path)) {
      folders.push_back(mount + path);
      if (path.find('/') == std::string::npos) break;
    }
  }
  return folders;
}

double quota_in(const std::string& folder) {
  const std::string text = read_file(folder + "/cpu.max").value_or("");
  const std::vector<std::string_view> words = split(text, " ");
  const bool is_unified = words.size() == 2;
  const double quota =
      is_unified ? to_count(words[0]).value_or(0) : read_number(folder + "/cpu.cfs_quota_us").value_or(0);
  const double period =
      is_unified ? to_count(words[1]).value_or(0) : read_number(folder + "/cpu.cfs_period_us").value_or(0);
  return period > 0 ? quota / period : 0;
}

std::optional<double> memory_left_in(const std::string& folder) {
  // Version 1 writes a huge number for no limit. Past memory.high the kernel all but stops a group.
  constexpr double unlimited = 0x1p62;
  double limit = unlimited;
  for (const char* const name : {"/memory.max", "/memory.high", "/memory.limit_in_bytes"})
    limit = std::min(limit, read_number(folder + name).value_or(unlimited));
  if (limit == unlimited) return {};
  const std::optional<double> current = read_number(folder + "/memory.current");
  const double used = current ? *current : read_number(folder + "/memory.usage_in_bytes").value_or(0);
  const std::string statistics = read_file(folder + "/memory.stat").value_or("");
  const std::string prefix = current ? "" : "total_";
  double cache = 0;
  for (const char* const list : {"inactive_file", "active_file"})
    cache += number_after(prefix + list, statistics).value_or(0);
  return std::max(limit - used + cache, 0.0);
}

}  // namespace

Cgroups Cgroups::of_this_process() { return {"/sys/fs/cgroup", read_file("/proc/self/cgroup").value_or("")}; }

double Cgroups::cpu_quota() const {
  double tightest = 0;
  for (const std::string& folder : folders_for(*this, "cpu")) {
    const double quota = quota_in(folder);
    if (quota > 0 && (tightest == 0 || quota < tightest)) tightest = quota;
  }
  return tightest;
}

std::optional<double> Cgroups::memory_left() const {
  std::optional<double> tightest;
  for (const std::string& folder : folders_for(*this, "memory")) {
    if (const std::optional<double> left = memory_left_in(folder)) tightest = std::min(*left, tightest.value_or(*left));
  }
  return tightest;
}

}  // namespace liftblas
