#include "system/cores.hpp"

#include <dirent.h>
#include <unistd.h>

#include <algorithm>
#include <climits>
#include <cstdlib>
#include <vector>

#include "system/cgroups.hpp"
#include "system/files.hpp"
#include "system/loaded_objects.hpp"
#include "system/text.hpp"

namespace liftblas {
namespace {

cpu_set_t affinity_of(pid_t thread) {
  cpu_set_t set;
  if (sched_getaffinity(thread, sizeof set, &set) != 0) CPU_ZERO(&set);
  return set;
}

void add_threads(cpu_set_t& set) {
  DIR* tasks = opendir("/proc/self/task");
  if (tasks == nullptr) return;
  while (const dirent* entry = readdir(tasks)) {
    const std::optional<int> thread = to_count(entry->d_name);
    if (!thread) continue;
    const cpu_set_t own = affinity_of(*thread);
    CPU_OR(&set, &set, &own);
  }
  closedir(tasks);
}

// With OMP_PROC_BIND, OpenMP pins the main thread before any other exists, and only it remembers the rest.
void add_openmp_places(cpu_set_t& set) {
  if (environment("OMP_PROC_BIND").empty() && environment("OMP_PLACES").empty()) return;
  const auto places = reinterpret_cast<int (*)()>(find_anywhere("omp_get_num_places"));
  const auto size_of = reinterpret_cast<int (*)(int)>(find_anywhere("omp_get_place_num_procs"));
  const auto list = reinterpret_cast<void (*)(int, int*)>(find_anywhere("omp_get_place_proc_ids"));
  if (places == nullptr || size_of == nullptr || list == nullptr) return;
  for (int place = 0; place < places(); ++place) {
    std::vector<int> processors(static_cast<std::size_t>(size_of(place)));
    list(place, processors.data());
    for (const int processor : processors) CPU_SET(processor, &set);
  }
}

int threads_a_core(const cpu_set_t& set) {
  int first = 0;
  while (first < CPU_SETSIZE && !CPU_ISSET(first, &set)) ++first;
  const std::string siblings =
      read_file("/sys/devices/system/cpu/cpu" + std::to_string(first) + "/topology/thread_siblings_list").value_or("");
  int count = 0;
  for (const std::string_view sibling : split(siblings, ",-")) {
    const int processor = to_count(sibling).value_or(CPU_SETSIZE);
    if (processor < CPU_SETSIZE && CPU_ISSET(processor, &set)) ++count;
  }
  return std::max(count, 1);
}

}  // namespace

cpu_set_t process_affinity() {
  cpu_set_t set = affinity_of(0);
  add_threads(set);
  add_openmp_places(set);
  return set;
}

WidenedAffinity::WidenedAffinity() : own_(affinity_of(0)) {
  const cpu_set_t all = process_affinity();
  widened_ = CPU_COUNT(&own_) > 0 && !CPU_EQUAL(&own_, &all) && sched_setaffinity(0, sizeof all, &all) == 0;
}

WidenedAffinity::~WidenedAffinity() {
  if (widened_) sched_setaffinity(0, sizeof own_, &own_);
}

int threads_asked_for() {
  for (const char* name : {"OPENBLAS_NUM_THREADS", "OMP_NUM_THREADS"}) {
    const char* value = secure_getenv(name);
    const std::string_view list = value == nullptr ? "" : value;  // OpenMP has one for each level of nesting
    if (const int count = to_count(list.substr(0, list.find(','))).value_or(0); count > 0) return count;
  }
  return INT_MAX;
}

Cores available_cores(const LocalRank& place) {
  const cpu_set_t own = process_affinity();
  const int allowed = CPU_COUNT(&own) > 0 ? CPU_COUNT(&own) : static_cast<int>(sysconf(_SC_NPROCESSORS_ONLN));
  // The launcher's affinity is the whole job's, whether or not it has bound each rank.
  const cpu_set_t launcher = affinity_of(launcher_of(place));
  double job = std::max(allowed, CPU_COUNT(&launcher));
  const double quota = Cgroups::of_this_process().cpu_quota();
  if (quota > 0) job = std::min(job, quota);
  const int threads = std::clamp(static_cast<int>(job / place.ranks), 1, std::max(allowed, 1));
  return {threads, threads == allowed ? threads_a_core(own) : 1};
}

}  // namespace liftblas
