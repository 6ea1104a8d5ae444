#include "front/guest/trampoline.hpp"

#include <dlfcn.h>

#include <cstring>

#include "front/guest/adoption.hpp"
#include "front/guest/detours.hpp"

#pragma GCC visibility push(hidden)
extern "C" {

// In trampoline_dlsym.S.
void* liftblas_dlsym(void* handle, const char* name);
void* liftblas_real_dlsym;

void* liftblas_dlsym_in_library(void* handle, const char* name) {
  void* const function = dlsym(handle, name);
  return function != nullptr && liftblas::front::is_taken(name) ? liftblas::front::take_function(function, name)
                                                                : function;
}
}
#pragma GCC visibility pop

namespace liftblas::front {

void take_lookups(const LoadedObject& trampoline) {
  liftblas_real_dlsym = find_anywhere("dlsym");
  trampoline.for_each_slot(
      [](const char* name) { return std::strcmp(name, "dlsym") == 0; },
      [&](const ImportSlot& slot) { trampoline.redirect(slot, reinterpret_cast<void*>(liftblas_dlsym)); });
}

}  // namespace liftblas::front
