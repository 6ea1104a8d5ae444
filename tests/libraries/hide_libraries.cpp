// Preloaded, it makes dlopen fail for the files that match the pattern HIDE.
#include <dlfcn.h>
#include <fnmatch.h>

#include <cstdlib>

extern "C" [[gnu::visibility("default")]] void* dlopen(const char* file, int mode) noexcept {
  const char* pattern = std::getenv("HIDE");
  const bool is_hidden = file != nullptr && pattern != nullptr && fnmatch(pattern, file, FNM_EXTMATCH) == 0;
  return reinterpret_cast<decltype(&dlopen)>(dlsym(RTLD_NEXT, "dlopen"))(is_hidden ? "/hidden" : file, mode);
}
