// Our own, hidden versions of what glibc 2.28 lacks, for us and for the static libraries that we link. This includes
// few headers, since those declare these names otherwise.
#include <sys/syscall.h>

// NOLINTBEGIN(clang-diagnostic-reserved-identifier)
extern "C" {

[[gnu::visibility("default")]] long syscall(long number, ...);
[[gnu::visibility("default")]] long strtol(const char* text, char** end, int base);
[[gnu::visibility("default")]] unsigned long strtoul(const char* text, char** end, int base);

// For libstdc++, which then counts its references atomically.
char __libc_single_threaded = 0;

// On x86-64 glibc's struct stat is the kernel's.
int stat(const char* path, void* facts) {
  constexpr int working_folder = -100;
  return static_cast<int>(syscall(SYS_newfstatat, working_folder, path, facts, 0));
}
int fstat(int file, void* facts) { return static_cast<int>(syscall(SYS_fstat, file, facts)); }
int fstat64(int file, void* facts) { return fstat(file, facts); }
int lstat(const char* path, void* facts) { return static_cast<int>(syscall(SYS_lstat, path, facts)); }
int gettid() { return static_cast<int>(syscall(SYS_gettid)); }
int memfd_create(const char* name, unsigned flags) { return static_cast<int>(syscall(SYS_memfd_create, name, flags)); }

// From 2.38 on the headers ask for these, which also read binary numbers.
long __isoc23_strtol(const char* text, char** end, int base) { return strtol(text, end, base); }
long __isoc23_strtoll(const char* text, char** end, int base) { return strtol(text, end, base); }
unsigned long __isoc23_strtoul(const char* text, char** end, int base) { return strtoul(text, end, base); }
unsigned long __isoc23_strtoull(const char* text, char** end, int base) { return strtoul(text, end, base); }
[[gnu::naked]] void __isoc23_sscanf() { asm("jmp __isoc99_sscanf@PLT"); }
}
// NOLINTEND(clang-diagnostic-reserved-identifier)
