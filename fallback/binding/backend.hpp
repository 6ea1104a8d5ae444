// The CPU BLAS that liftblas loads itself, one for each width of integer. Until it is there, a provider's last resort
// stands in.
#pragma once

#include <atomic>
#include <string>

#include "fallback/binding/library_slot.hpp"
#include "fallback/binding/provider.hpp"

namespace liftblas {

class Backend {
 public:
  // A provider's: the one that the settings name, or else the best that is installed.
  static Backend& of(bool is_ilp64) { return all_[is_ilp64 ? 1 : 0]; }
  // The guest's: the one that the settings name, or none.
  static Backend& named(bool is_ilp64) { return all_[is_ilp64 ? 3 : 2]; }

  void introduce(const Provider& provider);
  // Loads it if it can. False while a later call should try again. `wanted` is LIFTBLAS_CPU_BLAS, and must stay valid.
  bool settle(const std::string& wanted);
  // Notes a call that came too early. Returns false.
  bool note_delay();

  [[nodiscard]] bool is_settled() const { return slot_.is_settled(); }
  [[nodiscard]] bool has_library() const { return slot_.library() != nullptr; }
  [[nodiscard]] const Provider& provider() const { return *provider_; }
  [[nodiscard]] const CpuBlas& blas() const;
  // The library's, or without one the last resort's. May be null.
  [[nodiscard]] void* own_function(const char* name) const;

  static void after_fork_in_child();
  static void warn_if_unsettled();

 private:
  constexpr explicit Backend(void (*load)()) : slot_(load) {}
  void load();
  void warn_of_last_resort(std::string_view reason);

  static std::array<Backend, 4> all_;

  LibrarySlot slot_;
  std::atomic<const Provider*> provider_{nullptr};
  std::atomic<const std::string*> wanted_{nullptr};
  std::atomic<bool> has_warned_{false};
  std::atomic<int> delays_{0};
  CpuBlas last_resort_;
};

}  // namespace liftblas
