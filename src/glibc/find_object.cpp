// How a libgcc that was built for glibc 2.35 or later finds an address's unwinding tables.
#include <link.h>

#include <span>

// NOLINTBEGIN(clang-diagnostic-reserved-identifier,performance-no-int-to-ptr)
extern "C" [[gnu::visibility("hidden")]] const Elf64_Ehdr __ehdr_start;

namespace liftblas {
namespace {

// The start of glibc's struct dl_find_object.
struct FoundObject {
  unsigned long long flags;
  void* start;
  void* end;
  link_map* map;
  void* eh_frame;
};

struct Search {
  Elf64_Addr address;
  FoundObject& found;

  [[nodiscard]] bool ends_in(Elf64_Addr base, std::span<const Elf64_Phdr> segments) const {
    found = {};
    for (const Elf64_Phdr& segment : segments) {
      char* const start = reinterpret_cast<char*>(base + segment.p_vaddr);
      if (segment.p_type == PT_GNU_EH_FRAME) found.eh_frame = start;
      if (segment.p_type != PT_LOAD || address - base - segment.p_vaddr >= segment.p_memsz) continue;
      found.start = start;
      found.end = start + segment.p_memsz;
    }
    return found.start != nullptr;
  }
};

}  // namespace

// Our exceptions never leave their library, so they take no lock of the loader's.
int find_unwinding_tables(Elf64_Addr address, void* found) asm("_dl_find_object");
int find_unwinding_tables(Elf64_Addr address, void* found) {
  Search search{address, *static_cast<FoundObject*>(found)};
  const auto own = reinterpret_cast<Elf64_Addr>(&__ehdr_start);
  if (search.ends_in(own, {reinterpret_cast<const Elf64_Phdr*>(own + __ehdr_start.e_phoff), __ehdr_start.e_phnum}))
    return 0;
  const auto look_at = [](dl_phdr_info* object, size_t, void* search) {
    return static_cast<Search*>(search)->ends_in(object->dlpi_addr, {object->dlpi_phdr, object->dlpi_phnum}) ? 1 : 0;
  };
  return dl_iterate_phdr(look_at, &search) == 1 ? 0 : -1;
}

}  // namespace liftblas
// NOLINTEND(clang-diagnostic-reserved-identifier,performance-no-int-to-ptr)
