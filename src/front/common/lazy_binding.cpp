#include "front/common/lazy_binding.hpp"

#include <dlfcn.h>

#include "blas/symbols.hpp"
#include "front/common/core_link.hpp"
#include "front/common/stubs.hpp"

namespace {

// Their stubs follow those of the symbols.
constexpr std::array<std::string_view, 2> handler_names{"xerbla_", "cblas_xerbla"};

}  // namespace

#pragma GCC visibility push(hidden)
extern "C" {
extern std::array<liftblas::front::Entry, liftblas::front::symbol_names.size() + handler_names.size()> liftblas_entries;
void to_program_xerbla_();
void to_program_cblas_xerbla();
}
#pragma GCC visibility pop

namespace liftblas::front {
namespace {

enum class Role : std::uint8_t { unknown, linked, preloaded };

std::atomic<Role> role;
// When we are preloaded the stubs' own entries stay empty, because where a call goes depends on who makes it.
std::array<Entry, symbol_names.size()> preloaded_entries;

void* symbol_in(void* scope, const char* name) {
  // Volatile, because dlsym tells who asks by its return address, which a tail call would change.
  void* volatile const symbol = dlsym(scope, name);
  if (symbol == nullptr) dlerror();  // not for the program to find
  return symbol;
}

void* serve_by(Entry& entry, const char* name, const Frame& frame) {
  if (void* function = entry.jump) return function;
  if (entry.serve.load() != nullptr) return entry.binding.take(frame);
  const Binding binding = liftblas_core.bind_for_provider(provider, name);
  entry.install(binding);
  return binding.take(frame);
}

// As the loader would find it for a CPU library in our place. It is not remembered, since modules come and go.
void* handler_of_program(const char* name) {
  prepare_for_handler();
  void* const handler = symbol_in(RTLD_DEFAULT, name);
  return handler != nullptr ? handler : liftblas_core.bind_for_provider(provider, name).function;
}

void* resolve(std::size_t index, const Frame& frame) {
  if (index >= symbol_names.size()) return handler_of_program(handler_names[index - symbol_names.size()].data());
  const char* const name = symbol_names[index].data();
  if (role == Role::unknown) role = liftblas_core.is_preloaded(provider) ? Role::preloaded : Role::linked;
  if (role == Role::linked) return serve_by(liftblas_entries[index], name, frame);
  void* const foreign = liftblas_core.foreign_function(provider, name, frame.return_address);
  return foreign != nullptr ? foreign : serve_by(preloaded_entries[index], name, frame);
}

}  // namespace

void* way_to_handler(const char* name) {
  if (!is_error_handler(name)) return nullptr;
  return reinterpret_cast<void*>(name == handler_names[0] ? to_program_xerbla_ : to_program_cblas_xerbla);
}

void* next_symbol(const char* name) { return symbol_in(RTLD_NEXT, name); }

const CoreApi* core() { return &liftblas_core; }

}  // namespace liftblas::front

void* liftblas_resolve(liftblas::front::Entry& entry, const liftblas::Frame& frame) {
  return liftblas::front::resolve(&entry - liftblas_entries.data(), frame);
}
