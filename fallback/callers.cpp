#include "fallback/callers.hpp"

#include <dlfcn.h>

#include <optional>
#include <string>

#include "fallback/error_handler.hpp"
#include "fallback/library.hpp"
#include "system/loaded_objects.hpp"
#include "system/log.hpp"

namespace liftblas {
namespace {

// A map that only grows and takes no lock. Racing threads may each work out a value.
template <class Value>
class Memo {
 public:
  template <class Compute>
  const Value& get(const std::string& key, const Compute& compute) {
    for (const Entry* entry = head_; entry != nullptr; entry = entry->next) {
      if (entry->key == key) return entry->value;
    }
    auto* const entry = new Entry{key, compute(), nullptr};
    while (!head_.compare_exchange_weak(entry->next, entry)) continue;
    return entry->value;
  }

 private:
  struct Entry {
    std::string key;
    Value value;
    Entry* next;
  };

  std::atomic<Entry*> head_{nullptr};
};

enum class Width { unknown, narrow, wide };

Memo<Width> widths;
Memo<std::optional<BlasLibrary>> wheel_libraries;

void* unless_in_front(void* symbol) {
  return symbol != nullptr && symbol_defined_by(object_holding(symbol), "liftblas_version") != nullptr ? nullptr
                                                                                                       : symbol;
}

void* wheel_symbol(const char* name, const void* caller) {
  if (void* symbol = unless_in_front(symbol_seen_by(object_holding(caller), name))) return symbol;
  // After a tail call, as from scipy.linalg.cython_blas, the caller is not linked to any BLAS.
  for (const std::string& object : loaded_objects()) {
    if (void* symbol = unless_in_front(symbol_defined_by(object, name))) return symbol;
  }
  die(std::string(name) + " was called, but no loaded library has it");
}

}  // namespace

bool is_preloaded(const void* front) {
  // If the program or a library before us asked for libblas.so.3, any BLAS in our place would get the same calls.
  return dlsym(RTLD_DEFAULT, "liftblas_version") != nullptr && !is_needed_by_earlier_object(front);
}

void* foreign_function(const char* name, const void* caller, bool wide_integers, NextSymbol next) {
  const std::string object = object_holding(caller);
  const auto find = [&](const char* symbol) {
    void* const own = symbol_seen_by(object, symbol);
    return own != nullptr ? own : next(symbol);
  };
  const Width width = widths.get(object + (wide_integers ? "/64" : "/32"), [&] {
    void* const ddot = find("ddot_");
    if (ddot == nullptr) return Width::unknown;
    // Asking a front would only bring the question back here.
    const std::string holder = object_holding(ddot);
    const bool is_front = symbol_defined_by(holder, "liftblas_version") != nullptr;
    return (is_front ? soname_of(ddot) == "libblas64.so.3" : has_wide_integers(ddot)) ? Width::wide : Width::narrow;
  });
  if (width != (wide_integers ? Width::narrow : Width::wide)) return nullptr;
  void* function = is_error_handler(name) ? find_program_error_handler(name) : nullptr;
  if (function == nullptr) function = find(name);
  if (function == nullptr) die(std::string(name) + " was called, but the caller's own BLAS lacks it");
  return function;
}

Destination wheel_function(const char* name, const void* caller, const NameScheme& scheme) {
  void* const function = wheel_symbol(name, caller);
  const std::string object = object_holding(function);
  const std::optional<BlasLibrary>& library = wheel_libraries.get(object + "/" + scheme.prefix + scheme.suffix, [&] {
    std::string refusal;
    return open_blas(object, scheme, refusal);
  });
  return {function, library ? &library->blas : nullptr};
}

}  // namespace liftblas
