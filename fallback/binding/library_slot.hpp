// A CPU library that liftblas loads itself, once, at the first call that can.
#pragma once

#include <atomic>

#include "fallback/binding/discovery.hpp"
#include "system/loader_task.hpp"

namespace liftblas {

bool is_openblas_loaded(bool is_ilp64);

class LibrarySlot {
 public:
  // `load` calls this slot's load().
  constexpr explicit LibrarySlot(void (*load)()) : task_(load) {}

  // False while a later call should try again.
  bool settle() {
    if (!is_settled_) task_.run();
    return is_settled_;
  }
  [[nodiscard]] bool is_settled() const { return is_settled_; }
  // Null until then, and if there is none.
  [[nodiscard]] const CpuLibrary* library() const { return library_; }

  // `stand_in` gives the library its error handlers, unless it is
  // null. Only the thread that settles the slot calls `complain`, if there is a reason to.
  void load(bool may_start_threads, FunctionRef<Discovery()> discover, void* (*stand_in)(const char*),
            FunctionRef<void(std::string_view)> complain);

 private:
  LoaderTask task_;
  std::atomic<const CpuLibrary*> library_{nullptr};
  std::atomic<bool> is_settled_{false};
};

}  // namespace liftblas
