// Before 2.34, glibc keeps these in libdl and libpthread. The guest must not depend on those: a child with a glibc of
// its own might be given the system's, and then not start. This includes neither's header, which declare them
// otherwise.
#include <cerrno>

extern "C" [[gnu::visibility("default")]] int sigprocmask(int how, const void* signals, void* earlier);

namespace liftblas {

void* find_anywhere(const char* name);

namespace {

template <class Result, class... Arguments>
Result forward(const char* name, Result if_missing, Arguments... arguments) {
  void* const function = find_anywhere(name);
  return function == nullptr ? if_missing : reinterpret_cast<Result (*)(Arguments...)>(function)(arguments...);
}

}  // namespace

// NOLINTBEGIN(clang-diagnostic-reserved-identifier)
extern "C" {

void* dlopen(const char* file, int mode) {
  constexpr int now = 2;
  if (find_anywhere("dlopen") == nullptr) forward<void*>("__libc_dlopen_mode", nullptr, "libdl.so.2", now);
  return forward<void*>("dlopen", nullptr, file, mode);
}
void* dlsym(void* handle, const char* name) { return forward<void*>("dlsym", nullptr, handle, name); }
char* dlerror() { return forward<char*>("dlerror", nullptr); }
int dladdr(const void* address, void* info) { return forward("dladdr", 0, address, info); }

int pthread_create(void* thread, const void* attributes, void* (*body)(void*), void* argument) {
  return forward("pthread_create", ENOSYS, thread, attributes, body, argument);
}
int pthread_detach(unsigned long thread) { return forward("pthread_detach", ENOSYS, thread); }
int pthread_sigmask(int how, const void* signals, void* earlier) { return sigprocmask(how, signals, earlier); }

// For the unwinder, which does without if this fails, and only takes the other's address.
int pthread_once(void* flag, void (*work)()) { return forward("pthread_once", ENOSYS, flag, work); }
void __pthread_key_create() {}
}
// NOLINTEND(clang-diagnostic-reserved-identifier)

}  // namespace liftblas
