// The program and its shared libraries as they lie in memory. Unlike dlsym and dladdr, nothing here waits for a running
// constructor, and nothing needs the C++ runtime.
#pragma once

#include <link.h>

#include <array>
#include <optional>
#include <span>
#include <string_view>

#include "system/function_ref.hpp"

namespace liftblas {

// A place in an object where the loader puts the address of a symbol.
struct ImportSlot {
  const char* name;
  void** place;
  // The loader has left it for the first call to fill.
  bool is_unbound;
  bool is_versioned;

  [[nodiscard]] void* value() const { return __atomic_load_n(place, __ATOMIC_ACQUIRE); }
};

class LoadedObject {
 public:
  LoadedObject() = default;
  explicit LoadedObject(const dl_phdr_info& info);

  // As the loader was given it; empty for the program.
  [[nodiscard]] const char* path() const { return path_; }
  [[nodiscard]] std::string_view soname() const { return soname_; }
  [[nodiscard]] bool holds(const void* address) const { return segment_holding(address, PT_LOAD) != nullptr; }
  [[nodiscard]] std::uintptr_t offset_of(const void* address) const {
    return reinterpret_cast<std::uintptr_t>(address) - base_;
  }
  bool operator==(const LoadedObject& other) const { return dynamic_ == other.dynamic_; }

  [[nodiscard]] bool defines(const char* name) const { return symbol_named(name) != nullptr; }
  // Its own definition of `name`; null if it has none. An indirect function is resolved, so the object must be
  // relocated.
  [[nodiscard]] void* find(const char* name) const;
  // Whether it defines both, with code of the same length, as an alias has and a wrapper has not.
  [[nodiscard]] bool defines_alike(const char* name, const char* other) const;
  [[nodiscard]] bool is_liftblas() const { return defines("liftblas_version"); }
  [[nodiscard]] bool needs(const LoadedObject& other) const;

  void for_each_slot(FunctionRef<bool(const char* name)> is_wanted, FunctionRef<void(const ImportSlot&)> visit) const;
  // Also where the loader has made the slot read-only. If the system forbids that, the slot stays as it is.
  void redirect(const ImportSlot& slot, void* target) const;

 private:
  [[nodiscard]] const Elf64_Phdr* segment_holding(const void* address, Elf64_Word type) const;
  [[nodiscard]] const Elf64_Sym* symbol_named(const char* name) const;
  [[nodiscard]] Elf64_Xword value_of(Elf64_Sxword tag) const;
  template <class T>
  [[nodiscard]] const T* table(Elf64_Sxword tag) const;

  const char* path_ = "";
  const char* soname_ = "";
  Elf64_Addr base_ = 0;
  std::span<const Elf64_Phdr> segments_;
  const Elf64_Dyn* dynamic_ = nullptr;
  const char* strings_ = nullptr;
  const Elf64_Sym* symbols_ = nullptr;
  const Elf64_Half* versions_ = nullptr;
  const Elf64_Word* gnu_hash_ = nullptr;
  const Elf64_Word* sysv_hash_ = nullptr;
};

// The first, in the order of loading, of which `test` is true. Meanwhile no object is unloaded; `test` must not throw.
std::optional<LoadedObject> find_object(FunctionRef<bool(const LoadedObject&)> test);

// Runs `work` under the lock with which the loader guards its list of objects. The same thread may take that again.
void with_objects_held(FunctionRef<void()> work);

std::optional<LoadedObject> object_holding(const void* address);

// The objects have positions from 0, in the order of loading. These do not read the others, and so are quick.
void for_each_object(std::size_t first, FunctionRef<void(const LoadedObject&)> visit);
// The number of objects if none holds it.
std::size_t position_holding(const void* address);
// Writes a number for each object, as far as there is room, which no other that is loaded with it has. Returns their
// count.
std::size_t identify_objects(std::span<const void*> identities);

// The first definition of `name` in any object.
void* find_anywhere(const char* name);

// How many objects the process has loaded and unloaded so far.
struct LoaderCounts {
  unsigned long long loaded = 0;
  unsigned long long unloaded = 0;
};
LoaderCounts loader_counts();

// An object and those that it needs, in the order in which dlsym searches them.
class Scope {
 public:
  Scope() = default;
  explicit Scope(const LoadedObject& root);

  [[nodiscard]] void* find(const char* name) const;

 private:
  // Far more than a BLAS has, and a program names its BLAS among its first.
  static constexpr std::size_t capacity = 48;

  std::array<LoadedObject, capacity> objects_;
  std::size_t count_ = 0;
};

}  // namespace liftblas
