#include "system/loaded_objects.hpp"

#include <dlfcn.h>
#include <link.h>

#include <algorithm>
#include <new>
#include <span>
#include <string_view>

namespace liftblas {
namespace {

// In the order of loading, until `visit` returns true. Unlike dladdr, this does not wait for a running constructor.
template <class Visit>
void for_each_object(Visit visit) {
  const auto step = [](dl_phdr_info* object, size_t /*size*/, void* visitor) {
    try {
      return (*static_cast<Visit*>(visitor))(*object) ? 1 : 0;
    } catch (const std::bad_alloc&) {
      return -1;
    }
  };
  if (dl_iterate_phdr(step, &visit) < 0) throw std::bad_alloc();
}

std::span<const ElfW(Phdr)> segments_of(const dl_phdr_info& object) { return {object.dlpi_phdr, object.dlpi_phnum}; }

bool holds(const dl_phdr_info& object, const void* address) {
  return std::ranges::any_of(segments_of(object), [&](const ElfW(Phdr) & segment) {
    return segment.p_type == PT_LOAD &&
           reinterpret_cast<ElfW(Addr)>(address) - object.dlpi_addr - segment.p_vaddr < segment.p_memsz;
  });
}

// NOLINTBEGIN(performance-no-int-to-ptr): ELF gives addresses as integers
std::vector<std::string_view> dynamic_strings(const dl_phdr_info& object, ElfW(Sxword) tag) {
  std::vector<std::string_view> strings;
  for (const ElfW(Phdr) & segment : segments_of(object)) {
    if (segment.p_type != PT_DYNAMIC) continue;
    const auto* const entries = reinterpret_cast<const ElfW(Dyn)*>(object.dlpi_addr + segment.p_vaddr);
    ElfW(Addr) table = 0;
    for (const ElfW(Dyn)* entry = entries; entry->d_tag != DT_NULL; ++entry) {
      if (entry->d_tag == DT_STRTAB) table = entry->d_un.d_ptr;
    }
    // The loader relocates it only where it can write.
    if ((segment.p_flags & PF_W) == 0) table += object.dlpi_addr;
    for (const ElfW(Dyn)* entry = entries; entry->d_tag != DT_NULL; ++entry) {
      if (entry->d_tag == tag) strings.emplace_back(reinterpret_cast<const char*>(table + entry->d_un.d_val));
    }
  }
  return strings;
}
// NOLINTEND(performance-no-int-to-ptr)

}  // namespace

std::vector<std::string> loaded_objects() {
  std::vector<std::string> names;
  for_each_object([&](const dl_phdr_info& object) {
    if (object.dlpi_name[0] != '\0') names.emplace_back(object.dlpi_name);
    return false;
  });
  return names;
}

std::string object_holding(const void* address) {
  std::string name;
  for_each_object([&](const dl_phdr_info& object) {
    if (holds(object, address)) name = object.dlpi_name;
    return !name.empty();
  });
  return name;
}

std::string soname_of(const void* address) {
  std::string soname;
  for_each_object([&](const dl_phdr_info& object) {
    if (!holds(object, address)) return false;
    for (const std::string_view name : dynamic_strings(object, DT_SONAME)) soname = name;
    return true;
  });
  return soname;
}

bool is_needed_by_earlier_object(const void* address) {
  const std::string soname = soname_of(address);
  bool is_needed = false;
  for_each_object([&](const dl_phdr_info& object) {
    is_needed = std::ranges::count(dynamic_strings(object, DT_NEEDED), soname) > 0;
    return is_needed || holds(object, address);
  });
  return is_needed;
}

void* symbol_seen_by(const std::string& object, const char* name) {
  void* const handle = object.empty() ? nullptr : dlopen(object.c_str(), RTLD_LAZY | RTLD_NOLOAD);
  void* const symbol = handle == nullptr ? nullptr : dlsym(handle, name);
  if (handle != nullptr) dlclose(handle);
  dlerror();  // not for the program to find
  return symbol;
}

void* symbol_defined_by(const std::string& object, const char* name) {
  void* const symbol = symbol_seen_by(object, name);
  return symbol != nullptr && object_holding(symbol) == object ? symbol : nullptr;
}

}  // namespace liftblas
