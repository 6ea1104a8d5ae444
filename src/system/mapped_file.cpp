#include "system/mapped_file.hpp"

#include <dlfcn.h>

#include <climits>
#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <cstring>

namespace liftblas {
namespace {

bool search_memory_map(std::uintptr_t address, char* path) {
  FILE* maps = std::fopen("/proc/self/maps", "rce");
  if (maps == nullptr) return false;
  bool found = false;
  char* line = nullptr;
  std::size_t capacity = 0;
  while (!found && getline(&line, &capacity, maps) > 0) {
    char* rest = nullptr;
    const std::uintptr_t begin = std::strtoull(line, &rest, 16);
    const std::uintptr_t end = std::strtoull(rest + 1, &rest, 16);
    const char* file = std::strchr(rest, '/');
    if (address < begin || address >= end || file == nullptr) continue;
    std::snprintf(path, PATH_MAX, "%.*s", static_cast<int>(std::strcspn(file, "\n")), file);
    found = true;
  }
  std::free(line);
  std::fclose(maps);
  return found;
}

}  // namespace

bool find_mapped_file(const void* address, char* path) {
  // The loader's own name for a file may be relative, or a link that update-alternatives has since changed.
  if (search_memory_map(reinterpret_cast<std::uintptr_t>(address), path)) return true;
  Dl_info info;
  return dladdr(address, &info) != 0 && realpath(info.dli_fname, path) != nullptr;
}

}  // namespace liftblas
