// The core is loaded at the first call, so that a child process that makes none pays next to nothing.
#include "front/common/core_link.hpp"

#include <dlfcn.h>

#include <cerrno>
#include <climits>
#include <cstring>
#include <string_view>

#include "front/guest/core_forks.hpp"
#include "system/loader_task.hpp"
#include "system/mapped_file.hpp"

namespace liftblas::front {
namespace {

constexpr std::string_view core_file = LIFTBLAS_CORE_FILE;

std::atomic<const CoreApi*> loaded_core;
FileIdentity first_standard_error;

void* open_core() {
  if (void* handle = dlopen(core_file.data(), RTLD_NOW | RTLD_NOLOAD)) return handle;
  std::array<char, PATH_MAX + core_file.size() + 1> path{};
  if (!find_mapped_file(&loaded_core, path.data())) return nullptr;
  // Where links are not to be had, as in a wheel, this may be a copy in guest or guest/PLATFORM.
  std::string_view folder = path.data();
  folder.remove_suffix(folder.size() - folder.rfind('/') - 1);
  for (const std::string_view inner : {"/guest/", "/guest/x86_64/", "/guest/haswell/", "/guest/xeon_phi/"}) {
    if (!folder.ends_with(inner)) continue;
    folder.remove_suffix(inner.size() - 1);
    break;
  }
  std::memcpy(path.data() + folder.size(), core_file.data(), core_file.size() + 1);
  return dlopen(path.data(), RTLD_NOW | RTLD_LOCAL);
}

constinit LoaderTask load_core([] {
  void* const handle = open_core();
  const auto* const api = static_cast<const CoreApi*>(handle == nullptr ? nullptr : dlsym(handle, "liftblas_core"));
  dlerror();  // not for the program to find
  if (api == nullptr || api->size != sizeof(CoreApi)) return;
  api->note_first_standard_error(first_standard_error);
  loaded_core = api;
});

[[gnu::constructor]] void note_standard_error() {
  const int saved_errno = errno;
  first_standard_error = FileIdentity::of(STDERR_FILENO);
  errno = saved_errno;
}

template <void (*ForkHandlers::*Handler)()>
void run_in_core() {
  if (const CoreApi* const api = loaded_core) (api->fork_handlers->*Handler)();
}

}  // namespace

constinit const ForkHandlers fork_handlers_of_core{
    run_in_core<&ForkHandlers::before>, run_in_core<&ForkHandlers::in_parent>, run_in_core<&ForkHandlers::in_child>};

const CoreApi* core() {
  if (loaded_core.load(std::memory_order_acquire) == nullptr) load_core.run();
  return loaded_core;
}

}  // namespace liftblas::front
