#include "system/loaded_objects.hpp"

#include <sys/mman.h>

#include <algorithm>
#include <cstdint>
#include <cstring>

#include "system/forks.hpp"

// NOLINTBEGIN(performance-no-int-to-ptr): ELF gives addresses as integers
namespace liftblas {
namespace {

// The thread that holds the lock of the loader's list for us. At the gate it would wait for a fork that waits for it.
// A thread looks only for itself here, so no order is needed.
std::atomic<pthread_t> lister;

// Until `visit` returns true.
void list_objects(FunctionRef<bool(const dl_phdr_info&)> visit) {
  const pthread_t self = pthread_self();
  const bool is_nested = lister.load(std::memory_order_relaxed) == self;
  std::optional<ForkGate::Inside> inside;
  if (!is_nested) inside.emplace(listing_gate());
  auto step = [&](const dl_phdr_info& info) {
    lister.store(self, std::memory_order_relaxed);
    const bool is_last = visit(info);
    if (!is_nested) lister.store(pthread_t{}, std::memory_order_relaxed);
    return is_last ? 1 : 0;
  };
  dl_iterate_phdr([](dl_phdr_info* info, size_t, void* visit) { return (*static_cast<decltype(step)*>(visit))(*info); },
                  &step);
}

constexpr Elf64_Addr page = 4096;
constexpr Elf64_Half hidden_version = 0x8000;

Elf64_Word gnu_hash_of(std::string_view name) {
  Elf64_Word hash = 5381;
  for (const unsigned char letter : name) hash = hash * 33 + letter;
  return hash;
}

Elf64_Word sysv_hash_of(std::string_view name) {
  Elf64_Word hash = 0;
  for (const unsigned char letter : name) {
    hash = (hash << 4) + letter;
    hash = (hash ^ (hash >> 24 & 0xF0)) & 0x0FFF'FFFF;
  }
  return hash;
}

const Elf64_Phdr* find_segment(Elf64_Addr base, std::span<const Elf64_Phdr> segments, const void* address,
                               Elf64_Word type) {
  const auto found = std::ranges::find_if(segments, [&](const Elf64_Phdr& segment) {
    return segment.p_type == type && reinterpret_cast<Elf64_Addr>(address) - base - segment.p_vaddr < segment.p_memsz;
  });
  return found == segments.end() ? nullptr : &*found;
}

bool lies_in(const dl_phdr_info& info, const void* address) {
  return reinterpret_cast<Elf64_Addr>(address) >= info.dlpi_addr &&
         find_segment(info.dlpi_addr, {info.dlpi_phdr, info.dlpi_phnum}, address, PT_LOAD) != nullptr;
}

}  // namespace

LoadedObject::LoadedObject(const dl_phdr_info& info)
    : path_(info.dlpi_name), base_(info.dlpi_addr), segments_(info.dlpi_phdr, info.dlpi_phnum) {
  const auto dynamic = std::ranges::find(segments_, PT_DYNAMIC, &Elf64_Phdr::p_type);
  if (dynamic == segments_.end()) return;
  dynamic_ = reinterpret_cast<const Elf64_Dyn*>(base_ + dynamic->p_vaddr);
  strings_ = table<char>(DT_STRTAB);
  symbols_ = table<Elf64_Sym>(DT_SYMTAB);
  versions_ = table<Elf64_Half>(DT_VERSYM);
  gnu_hash_ = table<Elf64_Word>(DT_GNU_HASH);
  sysv_hash_ = table<Elf64_Word>(DT_HASH);
  if (strings_ != nullptr) soname_ = strings_ + value_of(DT_SONAME);
}

Elf64_Xword LoadedObject::value_of(Elf64_Sxword tag) const {
  for (const Elf64_Dyn* entry = dynamic_; entry != nullptr && entry->d_tag != DT_NULL; ++entry) {
    if (entry->d_tag == tag) return entry->d_un.d_val;
  }
  return 0;
}

template <class T>
const T* LoadedObject::table(Elf64_Sxword tag) const {
  const Elf64_Addr address = value_of(tag);
  // The loader relocates these only where it can write.
  return address == 0 ? nullptr : reinterpret_cast<const T*>(address < base_ ? base_ + address : address);
}

const Elf64_Phdr* LoadedObject::segment_holding(const void* address, Elf64_Word type) const {
  return find_segment(base_, segments_, address, type);
}

const Elf64_Sym* LoadedObject::symbol_named(const char* name) const {
  const auto is_it = [&](Elf64_Word index) {
    return symbols_[index].st_shndx != SHN_UNDEF && std::strcmp(strings_ + symbols_[index].st_name, name) == 0 &&
           (versions_ == nullptr || (versions_[index] & hidden_version) == 0);
  };
  if (gnu_hash_ != nullptr && gnu_hash_[0] != 0) {
    const Elf64_Word bucket_count = gnu_hash_[0], first_hashed = gnu_hash_[1], filter_words = gnu_hash_[2];
    const Elf64_Word* const buckets = gnu_hash_ + 4 + 2 * filter_words;
    for (Elf64_Word index = buckets[gnu_hash_of(name) % bucket_count]; index != 0; ++index) {
      if (is_it(index)) return &symbols_[index];
      if ((buckets[bucket_count + index - first_hashed] & 1) != 0) break;  // the end of its chain
    }
  } else if (sysv_hash_ != nullptr && sysv_hash_[0] != 0) {
    const Elf64_Word* const chains = sysv_hash_ + 2 + sysv_hash_[0];
    for (Elf64_Word index = sysv_hash_[2 + sysv_hash_of(name) % sysv_hash_[0]]; index != 0; index = chains[index]) {
      if (is_it(index)) return &symbols_[index];
    }
  }
  return nullptr;
}

void* LoadedObject::find(const char* name) const {
  const Elf64_Sym* const symbol = symbol_named(name);
  if (symbol == nullptr) return nullptr;
  void* const address = reinterpret_cast<void*>(base_ + symbol->st_value);
  return ELF64_ST_TYPE(symbol->st_info) == STT_GNU_IFUNC ? reinterpret_cast<void* (*)()>(address)() : address;
}

bool LoadedObject::defines_alike(const char* name, const char* other) const {
  const Elf64_Sym *const one = symbol_named(name), *const another = symbol_named(other);
  return one != nullptr && another != nullptr && one->st_size == another->st_size;
}

bool LoadedObject::needs(const LoadedObject& other) const {
  const char* const slash = std::strrchr(other.path_, '/');
  for (const Elf64_Dyn* entry = dynamic_; entry != nullptr && entry->d_tag != DT_NULL; ++entry) {
    if (entry->d_tag != DT_NEEDED) continue;
    const std::string_view name = strings_ + entry->d_un.d_val;
    if (name == other.soname_ || name == other.path_ || (slash != nullptr && name == slash + 1)) return true;
  }
  return false;
}

void LoadedObject::for_each_slot(FunctionRef<bool(const char*)> is_wanted,
                                 FunctionRef<void(const ImportSlot&)> visit) const {
  const auto relocations = [&](Elf64_Sxword start, Elf64_Sxword bytes) {
    return std::span(table<Elf64_Rela>(start), value_of(bytes) / sizeof(Elf64_Rela));
  };
  const std::span data = relocations(DT_RELA, DT_RELASZ);
  // Those that name no symbol come first, and are most.
  const std::size_t relative = std::min<std::size_t>(value_of(DT_RELACOUNT), data.size());
  for (const std::span list : {data.subspan(relative), relocations(DT_JMPREL, DT_PLTRELSZ)}) {
    for (const Elf64_Rela& relocation : list) {
      const auto type = ELF64_R_TYPE(relocation.r_info);
      if (type != R_X86_64_JUMP_SLOT && type != R_X86_64_GLOB_DAT && type != R_X86_64_64) continue;
      const auto index = ELF64_R_SYM(relocation.r_info);
      const Elf64_Sym& symbol = symbols_[index];
      // The loader ignores the addend of the other two, where -z mark-plt keeps something else.
      if ((type == R_X86_64_64 && relocation.r_addend != 0) || relocation.r_offset % sizeof(void*) != 0 ||
          !is_wanted(strings_ + symbol.st_name))
        continue;
      ImportSlot slot{strings_ + symbol.st_name, reinterpret_cast<void**>(base_ + relocation.r_offset)};
      const void* const own = symbol.st_shndx == SHN_UNDEF ? nullptr : reinterpret_cast<void*>(base_ + symbol.st_value);
      slot.is_unbound = type == R_X86_64_JUMP_SLOT && holds(slot.value()) && slot.value() != own;
      slot.is_versioned = versions_ != nullptr && versions_[index] > VER_NDX_GLOBAL;
      visit(slot);
    }
  }
}

void LoadedObject::redirect(const ImportSlot& slot, void* target) const {
  const Elf64_Phdr* const segment = segment_holding(slot.place, PT_LOAD);
  if (segment == nullptr || (segment->p_flags & PF_W) == 0) return;
  const Elf64_Addr start = reinterpret_cast<Elf64_Addr>(slot.place) / page * page;
  const Elf64_Phdr* const relro = segment_holding(slot.place, PT_GNU_RELRO);
  // The loader protects whole pages only.
  const bool is_read_only = relro != nullptr && start + page <= base_ + relro->p_vaddr + relro->p_memsz;
  // The lock keeps two threads from changing one page at once.
  with_objects_held([&] {
    if (is_read_only && mprotect(reinterpret_cast<void*>(start), page, PROT_READ | PROT_WRITE) != 0) return;
    __atomic_store_n(slot.place, target, __ATOMIC_RELEASE);
    if (is_read_only) mprotect(reinterpret_cast<void*>(start), page, PROT_READ);
  });
}

std::optional<LoadedObject> find_object(FunctionRef<bool(const LoadedObject&)> test) {
  std::optional<LoadedObject> found;
  list_objects([&](const dl_phdr_info& info) {
    if (const LoadedObject object(info); test(object)) found = object;
    return found.has_value();
  });
  return found;
}

void with_objects_held(FunctionRef<void()> work) {
  list_objects([&](const dl_phdr_info& /*first*/) {
    work();
    return true;
  });
}

std::optional<LoadedObject> object_holding(const void* address) {
  std::optional<LoadedObject> found;
  list_objects([&](const dl_phdr_info& info) {
    if (lies_in(info, address)) found.emplace(info);
    return found.has_value();
  });
  return found;
}

void for_each_object(std::size_t first, FunctionRef<void(const LoadedObject&)> visit) {
  std::size_t position = 0;
  list_objects([&](const dl_phdr_info& info) {
    if (position++ >= first) visit(LoadedObject(info));
    return false;
  });
}

std::size_t position_holding(const void* address) {
  std::size_t position = 0;
  list_objects([&](const dl_phdr_info& info) { return lies_in(info, address) || ++position == 0; });
  return position;
}

std::size_t identify_objects(std::span<const void*> identities) {
  std::size_t count = 0;
  list_objects([&](const dl_phdr_info& info) {
    if (count < identities.size()) identities[count] = info.dlpi_phdr;
    return ++count == 0;
  });
  return count;
}

void* find_anywhere(const char* name) {
  void* symbol = nullptr;
  find_object([&](const LoadedObject& object) { return (symbol = object.find(name)) != nullptr; });
  return symbol;
}

LoaderCounts loader_counts() {
  LoaderCounts counts;
  list_objects([&](const dl_phdr_info& info) {
    counts = {info.dlpi_adds, info.dlpi_subs};
    return true;
  });
  return counts;
}

Scope::Scope(const LoadedObject& root) : objects_{root}, count_(1) {
  for (std::size_t next = 0; next < count_; ++next) {
    find_object([&](const LoadedObject& object) {
      const auto end = objects_.begin() + count_;
      if (count_ < capacity && objects_[next].needs(object) && std::find(objects_.begin(), end, object) == end)
        objects_[count_++] = object;
      return false;
    });
  }
}

void* Scope::find(const char* name) const {
  for (const LoadedObject& object : std::span(objects_).first(count_)) {
    if (void* symbol = object.find(name)) return symbol;
  }
  return nullptr;
}

}  // namespace liftblas
// NOLINTEND(performance-no-int-to-ptr)
