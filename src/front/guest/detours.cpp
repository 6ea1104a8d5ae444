#include "front/guest/detours.hpp"

#include "blas/name_scheme.hpp"
#include "blas/symbols.hpp"
#include "front/common/core_link.hpp"
#include "front/common/stubs.hpp"
#include "front/guest/adoption.hpp"
#include "front/guest/trampoline.hpp"
#include "lapack/symbols.hpp"
#include "scalapack/symbols.hpp"
#include "system/signal_block.hpp"

#pragma GCC visibility push(hidden)
extern "C" {
extern std::array<liftblas::front::Entry, LIFTBLAS_STUB_COUNT> liftblas_entries;
extern std::array<std::array<char, 32>, LIFTBLAS_STUB_COUNT> liftblas_stubs;
}
#pragma GCC visibility pop

namespace liftblas::front {
namespace {

// There is one for each function, not for each slot: programs copy function pointers, and compare them.
struct Detour {
  void* target;  // null while it is free
  // While the slot is unbound, `target` is the code that has the loader bind it.
  void** unbound_slot;
  bool is_versioned;
  SymbolName name;
  // Of the object on which it relies, as last seen. Null until the first review.
  const void* home_identity = nullptr;
  std::size_t home_position = 0;

  [[nodiscard]] const void* home() const { return unbound_slot != nullptr ? unbound_slot : target; }
};

std::array<Detour, LIFTBLAS_STUB_COUNT> detours;
std::size_t used;

void* stub_of(const Detour& detour) { return &liftblas_stubs[&detour - detours.data()]; }

// With no stub left, the call stays on the CPU.
void* stub_for(const Detour& wanted) {
  const std::span known(detours.data(), used);
  const auto same = std::ranges::find_if(known, [&](const Detour& detour) {
    return detour.target == wanted.target && detour.unbound_slot == wanted.unbound_slot && detour.name == wanted.name;
  });
  if (same != known.end()) return stub_of(*same);
  const std::size_t index = std::ranges::find(known, nullptr, &Detour::target) - known.begin();
  if (index == detours.size()) return wanted.target;
  used = std::max(used, index + 1);
  return stub_of(detours[index] = wanted);
}

// Whether `object` is the kind of library that has the routine `name`.
bool is_home_of(const char* name, const LoadedObject& object) {
  const SymbolName usual = usual_spelling(name);
  const NameScheme scheme = NameScheme::of(usual.data());
  const std::string_view plain = scheme.plain(usual.data());
  // A dgemm beside dgemm_ may be a wrapper for C, with other arguments.
  if (!plain.starts_with("cblas_") && !object.defines_alike(name, usual.data())) return false;
  if (scalapack::exported_as(plain) || plain == scalapack::depth_query) return scalapack::is_scalapack(object);
  const std::optional<lapack::Symbol> routine = lapack::exported_as(plain);
  return !routine ? scheme.is_blas(object) : routine->is_of_r() ? scheme.is_r(object) : scheme.is_lapack(object);
}

bool is_in_foreign_library(void* function, const char* name) {
  const std::optional<LoadedObject> holder = object_holding(function);
  return holder && holder->find(name) == function && is_home_of(name, *holder) && !holder->is_liftblas() &&
         !is_trampoline(*holder);
}

// Where calls for `function` should go.
void* way_to(void* function, const SymbolName& name) {
  return is_in_foreign_library(function, name.data()) ? stub_for({.target = function, .name = name}) : function;
}

template <class Work>
void* look_up(const Work& work) {
  const SignalBlock signal_block;
  void* result = nullptr;
  with_objects_held([&] { result = work(); });
  return result;
}

void* first_lookalike(const char* name) {
  const std::optional<LoadedObject> holder =
      find_object([&](const LoadedObject& object) { return object.defines(name) && !is_home_of(name, object); });
  return holder ? holder->find(name) : nullptr;
}

// What the loader binds an unbound slot to; null if that cannot be learnt without running the program's call.
void* bind_slot(const Detour& detour) {
  const char* const name = detour.name.data();
  if (void* function = look_up(
          [&] { return detour.is_versioned ? nullptr : definition_for_first_objects(detour.unbound_slot, name); }))
    return function;
  // In any other scope only the loader knows, and it tells by making a call.
  const CoreApi* const api = core();
  if (api == nullptr || is_watched(name) || look_up([&] { return first_lookalike(name); }) != nullptr) return nullptr;
  api->make_no_op_call(usual_spelling(name).data(), detour.target);
  void* const function = __atomic_load_n(detour.unbound_slot, __ATOMIC_ACQUIRE);
  return function == stub_of(detour) ? nullptr : function;
}

void* resolve(Entry& entry, const Detour& detour, const Frame& frame) {
  if (detour.unbound_slot != nullptr) {
    void* const function = bind_slot(detour);
    void* const way = function == nullptr ? detour.target : look_up([&] { return way_to(function, detour.name); });
    __atomic_store_n(detour.unbound_slot, way, __ATOMIC_RELEASE);
    return way;
  }
  const CoreApi* const api = core();
  if (api == nullptr) return detour.target;
  const Binding binding = api->bind_for_guest(usual_spelling(detour.name.data()).data(), detour.target);
  entry.install(binding);
  return binding.take(frame);
}

}  // namespace

void take_slot(const LoadedObject& object, const ImportSlot& slot) {
  const SymbolName name = NameScheme{}.decorated(slot.name);
  // What a library calls for itself is part of another call. And level 3 and LAPACK need stubs more.
  if (const NameScheme scheme = NameScheme::of(slot.name);
      is_watched(slot.name) || level2_symbol(scheme.plain(slot.name))) {
    if (scheme.is_blas(object) || scheme.is_lapack(object) || used > detours.size() / 4 * 3) return;
  }
  // Some of ScaLAPACK's own calls are made by only some of its ranks.
  if (scalapack::exported_as(usual_spelling(slot.name).data()) && scalapack::is_scalapack(object)) return;
  void* const way =
      slot.is_unbound ? stub_for({slot.value(), slot.place, slot.is_versioned, name}) : way_to(slot.value(), name);
  if (way != slot.value()) object.redirect(slot, way);
}

void* take_function(void* function, const char* name) {
  return look_up([&] { return way_to(function, NameScheme{}.decorated(name)); });
}

void review_detours(std::span<const void* const> older_objects) {
  bool has_lost_library = false;
  for (Detour& detour : std::span(detours).first(used)) {
    const auto identity_of_home = [&] {
      return detour.home_position < older_objects.size() ? older_objects[detour.home_position] : nullptr;
    };
    if (detour.target == nullptr || (detour.home_identity != nullptr && detour.home_identity == identity_of_home()))
      continue;
    const bool is_bound = detour.unbound_slot == nullptr;
    detour.home_position = position_holding(detour.home());
    detour.home_identity = identity_of_home();
    if (detour.home_identity != nullptr) continue;
    has_lost_library |= is_bound;
    if (!(is_bound ? is_in_foreign_library(detour.target, detour.name.data())
                   : object_holding(detour.home()).has_value()))
      detour.target = nullptr;
  }
  for (std::size_t index = 0; has_lost_library && index < used; ++index) liftblas_entries[index].clear();
}

}  // namespace liftblas::front

void* liftblas_resolve(liftblas::front::Entry& entry, const liftblas::Frame& frame) {
  return liftblas::front::resolve(entry, liftblas::front::detours[&entry - liftblas_entries.data()], frame);
}
