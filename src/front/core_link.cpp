#include "front/core_link.hpp"

#include <dlfcn.h>
#include <unistd.h>

#include <climits>
#include <cstdio>
#include <cstdlib>
#include <cstring>

#include "system/mapped_file.hpp"
#include "system/shield.hpp"

namespace liftblas::front {
namespace {

constexpr std::string_view core_file = "libliftblas-core.so.1";

std::atomic<const CoreApi*> loaded_core;

[[noreturn]] void fail(const char* reason) {
  dprintf(STDERR_FILENO,
          "liftblas: error: %s cannot be used: %s. It belongs beside libblas.so.3; install liftblas again\n",
          core_file.data(), reason == nullptr ? "unknown reason" : reason);
  _exit(127);
}

void* open_core() {
  if (void* handle = dlopen(core_file.data(), RTLD_NOW | RTLD_NOLOAD)) return handle;
  // On the heap, because the caller's stack may be small.
  auto* const path = static_cast<char*>(std::malloc(PATH_MAX + core_file.size() + 1));
  if (path == nullptr) fail("out of memory");
  if (!find_mapped_file(reinterpret_cast<const void*>(open_core), path)) fail("its folder is unknown");
  std::memcpy(std::strrchr(path, '/') + 1, core_file.data(), core_file.size() + 1);
  void* const handle = dlopen(path, RTLD_NOW | RTLD_LOCAL);
  std::free(path);
  return handle;
}

// Racing threads each load it, because a lock held across dlopen can deadlock.
[[gnu::noinline]] const CoreApi& load_core() {
  const Shield shield;
  void* const handle = open_core();
  void* const entry = handle == nullptr ? nullptr : dlsym(handle, "liftblas_core");
  if (entry == nullptr) fail(dlerror());
  const CoreApi* const api = reinterpret_cast<decltype(&liftblas_core)>(entry)();
  if (api->size < sizeof(CoreApi)) fail("it is from an older release");
  loaded_core = api;
  return *api;
}

}  // namespace

const CoreApi& core() {
  const CoreApi* const api = loaded_core.load(std::memory_order_acquire);
  return api != nullptr ? *api : load_core();
}

}  // namespace liftblas::front
