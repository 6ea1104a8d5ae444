#include "fallback/supplied.hpp"

#include <dlfcn.h>

#include <array>

namespace liftblas {
namespace supplied {
namespace {

// No std::string: xerbla_ may throw through the caller, and our frames must not need unwinding.
using Name = std::array<char, 32>;

Name spelled(std::string_view pattern, Type type) {
  Name name{};
  std::size_t length = 0;
  for (const char letter : pattern) {
    if (letter == '#' && is_complex(type)) name[length++] = is_single(type) ? 's' : 'd';
    name[length++] = letter == '?' || letter == '#' ? "sdcz"[static_cast<int>(type)] : letter;
  }
  return name;
}

}  // namespace

bool Lookup::matches(std::string_view pattern, Type type) const { return name_ == spelled(pattern, type).data(); }

void* function_for(std::atomic<void*>& cache, std::string_view pattern, Type type, bool wide_integers) {
  if (cache == nullptr) cache = backend_function(spelled(pattern, type).data(), wide_integers);
  return cache;
}

void report_bad_argument(std::string_view pattern, Type type, int position, bool wide_integers) {
  Name name = spelled(pattern, type);
  for (char& letter : name) letter = letter >= 'a' ? static_cast<char>(letter - 'a' + 'A') : letter;
  void* handler = dlsym(RTLD_DEFAULT, "xerbla_");
  if (handler == nullptr) handler = backend_function("xerbla_", wide_integers);
  const std::int64_t wide_position = position;  // reads the same as 32 bits
  reinterpret_cast<void (*)(const char*, const void*, std::size_t)>(handler)(name.data(), &wide_position,
                                                                             std::string_view(name.data()).size());
}

}  // namespace supplied

void* supplied_function(const char* name, bool wide_integers) {
  supplied::Lookup lookup(name, wide_integers);
  supplied::offer_adapters(lookup);
  supplied::offer_vector_extensions(lookup);
  supplied::offer_matrix_extensions(lookup);
  supplied::offer_symmetric_extensions(lookup);
  supplied::offer_thread_controls(lookup);
  return lookup.found();
}

}  // namespace liftblas
