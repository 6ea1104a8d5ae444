#include "fallback/supplied/supplied.hpp"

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

bool SymbolSearch::matches(std::string_view pattern, Type type) const { return name_ == spelled(pattern, type).data(); }

void* function_for(std::atomic<void*>& cache, std::string_view pattern, Type type, bool is_ilp64) {
  if (void* function = cache) return function;
  const bool is_final = Backend::of(is_ilp64).is_settled();
  void* const function = serving_function(spelled(pattern, type).data(), is_ilp64);
  if (is_final) cache = function;
  return function;
}

void report_bad_argument(std::string_view pattern, Type type, int position, bool is_ilp64) {
  Name name = spelled(pattern, type);
  for (char& letter : name) letter = letter >= 'a' ? static_cast<char>(letter - 'a' + 'A') : letter;
  void* const handler = Backend::of(is_ilp64).provider().stand_in("xerbla_");
  const std::int64_t wide_position = position;  // reads the same as 32 bits
  reinterpret_cast<void (*)(const char*, const void*, std::size_t)>(handler)(name.data(), &wide_position,
                                                                             std::string_view(name.data()).size());
}

}  // namespace supplied

void* serving_function(const char* name, bool is_ilp64) {
  const Backend& backend = Backend::of(is_ilp64);
  if (void* function = backend.own_function(name)) return function;
  supplied::SymbolSearch search(name, is_ilp64);
  supplied::offer_adapters(search);
  supplied::offer_vector_extensions(search);
  supplied::offer_matrix_extensions(search);
  supplied::offer_symmetric_extensions(search);
  supplied::offer_batch_extensions(search);
  supplied::offer_thread_controls(search);
  supplied::offer_error_handlers(search);
  return search.found() != nullptr ? search.found() : backend.provider().last_resort(name);
}

}  // namespace liftblas
