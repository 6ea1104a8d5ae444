// libliftblas-guest.so.1 exports no BLAS or LAPACK name. It lets the loader bind each object, and then takes over the
// import slots of the routines that we can speed up. Whatever it misses stays on the CPU.
#include "front/guest/adoption.hpp"

#include <cerrno>
#include <utility>

#include "blas/name_scheme.hpp"
#include "blas/symbols.hpp"
#include "blas/vector_routines.hpp"
#include "core/ledger_file.hpp"
#include "front/guest/core_forks.hpp"
#include "front/guest/detours.hpp"
#include "front/guest/trampoline.hpp"
#include "lapack/symbols.hpp"
#include "scalapack/symbols.hpp"

// NOLINTBEGIN(clang-diagnostic-reserved-identifier)
extern "C" [[gnu::weak, gnu::visibility("default")]] void __tsan_init();
extern "C" [[gnu::weak, gnu::visibility("default")]] void __msan_init();
// NOLINTEND(clang-diagnostic-reserved-identifier)

namespace liftblas::front {
namespace {

LoaderCounts seen;
// 0 unless we were preloaded.
std::size_t first_objects;
bool has_ledger;

std::size_t position_of(FunctionRef<bool(const LoadedObject&)> test) {
  std::size_t position = 0;
  find_object([&](const LoadedObject& object) { return test(object) || ++position == 0; });
  return position;
}

// Most names are C++'s, and long.
bool may_be_routine(const char* name) {
  return std::string_view("sdczipSDCZIP").find(name[0]) != std::string_view::npos;
}

bool is_preloaded() {
  return position_holding(&seen) <
         position_of([](const LoadedObject& object) { return object.soname() == "libc.so.6"; });
}

// New objects are the last in the list. Some may be gone again, and looking at an older one twice does no harm.
std::size_t first_new_among(std::size_t count, const LoaderCounts& counts) {
  return count - std::min<std::size_t>(count, counts.loaded - seen.loaded);
}

// `initialised` is in an object whose constructors are about to run.
void adopt_new_objects(const void* initialised) {
  const LoaderCounts counts = loader_counts();
  if (counts.loaded == seen.loaded) return;
  static std::array<const void*, 4096> identities;
  const std::size_t count = identify_objects(identities), first_new = first_new_among(count, counts);
  bool is_new = false;
  for_each_object(first_new, [&](const LoadedObject& object) { is_new |= object.holds(initialised); });
  // Otherwise another thread is loading them, and they may not be relocated yet.
  if (!is_new) return;
  if (seen.loaded == 0 && is_preloaded()) first_objects = count;
  if (seen.loaded == 0) has_ledger = secure_getenv(ledger_variable) != nullptr;
  if (counts.unloaded != seen.unloaded)
    review_detours(std::span(identities).first(std::min(first_new, identities.size())));
  seen = counts;
  for_each_object(first_new, [&](const LoadedObject& object) {
    object.for_each_slot(is_taken, [&](const ImportSlot& slot) { take_slot(object, slot); });
    if (is_trampoline(object)) take_lookups(object);
  });
}

void adopt(const void* initialised) {
  // These sanitizers cannot follow our atomics and our threads' writes, and would raise false alarms.
  if (__tsan_init != nullptr || __msan_init != nullptr) return;
  const int saved_errno = errno;
  static std::atomic<bool> is_guarded;
  if (!is_guarded.exchange(true)) guard_against_forks(fork_handlers_of_core);
  with_objects_held([&] { adopt_new_objects(initialised); });
  errno = saved_errno;
}

// For a guest that is loaded late, and for a program built with -pg, which has a hook of its own.
[[gnu::constructor]] void adopt_at_load() { adopt(&seen); }

}  // namespace

bool is_taken(const char* name) {
  if (!may_be_routine(name)) return false;
  const SymbolName usual = usual_spelling(name);
  const std::string_view plain = NameScheme::of(usual.data()).plain(usual.data());
  if (const std::optional<lapack::Symbol> routine = lapack::exported_as(plain))
    return routine->is_offloaded() || has_ledger;
  if (scalapack::exported_as(usual.data()) || usual.data() == scalapack::depth_query) return true;
  return level3_symbol(plain) || level2_symbol(plain) || copy_symbol(plain) || (has_ledger && vector_symbol(plain));
}

bool is_watched(const char* name) {
  if (!may_be_routine(name)) return false;
  const SymbolName usual = usual_spelling(name);
  const std::string_view plain = NameScheme::of(usual.data()).plain(usual.data());
  const std::optional<lapack::Symbol> routine = lapack::exported_as(plain);
  return routine ? !routine->is_offloaded() : vector_symbol(plain).has_value();
}

void take_watched_slots() {
  with_objects_held([] {
    if (std::exchange(has_ledger, true)) return;
    // The newest objects may not be relocated yet, and will be adopted in their turn.
    const std::size_t first_new = first_new_among(identify_objects({}), loader_counts());
    std::size_t position = 0;
    find_object([&](const LoadedObject& object) {
      if (position++ < first_new)
        object.for_each_slot(is_watched, [&](const ImportSlot& slot) { take_slot(object, slot); });
      return false;
    });
  });
}

void* definition_for_first_objects(const void* slot, const char* name) {
  const auto defines = [&](const LoadedObject& object) { return object.defines(name); };
  return position_holding(slot) < first_objects && position_of(defines) < first_objects ? find_anywhere(name) : nullptr;
}

}  // namespace liftblas::front

// gprof's hook. An object calls it after it has been relocated and before its constructors, which may copy its slots.
// NOLINTNEXTLINE(clang-diagnostic-reserved-identifier)
extern "C" [[gnu::visibility("default")]] void __gmon_start__() { liftblas::front::adopt(__builtin_return_address(0)); }
