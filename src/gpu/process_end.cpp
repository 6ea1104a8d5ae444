#include "gpu/process_end.hpp"

#include <dirent.h>
#include <unistd.h>

#include <memory>

#include "system/files.hpp"
#include "system/text.hpp"

namespace liftblas {
namespace {

// The count of threads if the main one has ended, else 0.
int threads_beside_ended_main() {
  // This link ends with the main thread. To open a file would take a number that the program may be about to reuse.
  if (char first = 0; readlink("/proc/self/exe", &first, 1) == 1) return 0;
  const std::string stat = read_file("/proc/self/stat").value_or("");
  // After the name, which may hold anything, come the state and, as the 18th field, the count.
  const std::vector<std::string_view> fields = split(std::string_view(stat).substr(stat.rfind(')') + 1), " ");
  return fields.size() > 17 && fields[0] == "Z" ? to_count(fields[17]).value_or(1) - 1 : 0;
}

int count_our_threads() {
  const std::unique_ptr<DIR, int (*)(DIR*)> tasks(opendir("/proc/self/task"), closedir);
  int count = 0;
  while (const dirent* entry = tasks ? readdir(tasks.get()) : nullptr) {
    if (to_count(entry->d_name).value_or(getpid()) == getpid()) continue;
    const std::string text = read_file(std::string("/proc/self/task/") + entry->d_name + "/comm").value_or("");
    const std::string_view name = trim(text);
    count += name == "liftblas-gpu" || name == "liftblas-copy" || name == "liftblas-idle" ? 1 : 0;
  }
  return count;
}

}  // namespace

bool is_program_gone() try {
  const int threads = threads_beside_ended_main();
  return threads > 0 && count_our_threads() == threads && threads_beside_ended_main() == threads;
} catch (const std::bad_alloc&) {
  return false;
}

}  // namespace liftblas
