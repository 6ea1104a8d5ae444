// The CPU LAPACK that liftblas chooses itself, one for each width of integer.
#pragma once

#include <atomic>

#include "fallback/binding/library_slot.hpp"
#include "fallback/binding/provider.hpp"
#include "settings/settings.hpp"

namespace liftblas {

class LapackBackend {
 public:
  // A provider's: the one that the settings name, or else the CPU BLAS's own, or else Netlib's.
  static LapackBackend& of(bool is_ilp64) { return all_[is_ilp64 ? 1 : 0]; }
  // The guest's: the one that the settings name, or none.
  static LapackBackend& named(bool is_ilp64) { return all_[is_ilp64 ? 3 : 2]; }

  struct Found {
    void* function;
    bool is_final;  // as in Binding
  };

  // What serves the provider's export `name`. The LAPACK that the provider is linked to needs no loading, and stands in
  // until another is there. `settings` is null while they cannot be read. Ends the program if nothing can serve.
  Found find_for(const Provider& provider, const char* name, const Settings* settings);

  // Loads it if it can. False while a later call should try again. `settings` must stay valid.
  bool settle(const Settings& settings, decltype(Provider::stand_in) stand_in);
  // In the library that settle() has loaded. May be null.
  [[nodiscard]] void* find(const char* name) const;

 private:
  constexpr explicit LapackBackend(void (*load)()) : slot_(load) {}
  void load();

  static std::array<LapackBackend, 4> all_;

  LibrarySlot slot_;
  std::atomic<const Settings*> settings_{nullptr};
  std::atomic<decltype(Provider::stand_in)> stand_in_{nullptr};
};

}  // namespace liftblas
