#include "fallback/binding/library_slot.hpp"

#include <memory>

#include "system/cores.hpp"
#include "system/files.hpp"

namespace liftblas {

bool is_openblas_loaded(bool is_ilp64) {
  const std::string_view soname = is_ilp64 ? "libopenblas64.so.0" : "libopenblas.so.0";
  return find_object([&](const LoadedObject& object) { return object.soname() == soname; }).has_value();
}

void LibrarySlot::load(bool may_start_threads, FunctionRef<Discovery()> discover, void* (*stand_in)(const char*),
                       FunctionRef<void(std::string_view)> complain) try {
  if (is_settled_) return;
  // OpenBLAS sizes and places its threads by the affinity of the thread that loads it.
  const WidenedAffinity affinity;
  if (!can_open_files() || (may_start_threads && !has_room_for_openblas())) return;
  const Discovery discovery = discover();
  // Another thread may have taken the last descriptor meanwhile.
  if (!discovery.complaint.empty() && !can_open_files()) return;
  if (discovery.library) {
    auto library = std::make_unique<const CpuLibrary>(*discovery.library);
    if (stand_in != nullptr) library->point_at_handlers(stand_in);
    // Racing threads each load and one publishes, because a lock held across dlopen can deadlock.
    const CpuLibrary* none = nullptr;
    if (library_.compare_exchange_strong(none, library.get())) static_cast<void>(library.release());
  }
  if (!is_settled_.exchange(true) && !discovery.complaint.empty()) complain(discovery.complaint);
} catch (const std::bad_alloc&) {
  return;
}

}  // namespace liftblas
