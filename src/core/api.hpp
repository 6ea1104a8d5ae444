// What the core offers the fronts. Any change to this table but an addition at its end, or to the types in it, takes a
// new soname.
#pragma once

#include <array>
#include <atomic>
#include <cstddef>
#include <cstdint>
#include <cstring>

#include "fallback/binding/provider.hpp"
#include "liftblas.h"
#include "system/file_identity.hpp"

namespace liftblas {

// A call's arguments as a front's stub has saved them, just below those that the caller put on the stack.
struct Frame {
  std::array<std::array<double, 2>, 8> vectors;
  std::uint64_t vector_count;  // of a variadic call
  std::array<std::uint64_t, 6> registers;
  const void* return_address;

  // The arguments that are integers or addresses, from 0.
  [[nodiscard]] std::uint64_t word(std::size_t index) const {
    if (index < registers.size()) return registers[index];
    return reinterpret_cast<const std::uint64_t*>(this + 1)[index - registers.size()];
  }

  template <class T>
  [[nodiscard]] T* address(std::size_t index) const {
    return reinterpret_cast<T*>(word(index));  // NOLINT(performance-no-int-to-ptr)
  }

  // The floating-point arguments, from 0.
  template <class Real>
  [[nodiscard]] Real real(std::size_t index) const {
    Real value;
    std::memcpy(&value, &vectors[index], sizeof value);
    return value;
  }
};

struct CpuBlas;

// What becomes of a valid call that stays on the CPU.
enum class CpuWay : std::uint8_t {
  unchanged,       // it goes to `function` as it came
  tiny_unchanged,  // only a tiny one does
  converted,       // it goes to the Fortran routine of `blas`
};

// Where the calls of one name go.
struct Binding {
  // Null if they all go straight to `function`. It returns the function to jump to, with the arguments as they came.
  void* (*serve)(const Binding&, const Frame&) = nullptr;
  void* function = nullptr;
  const CpuBlas* blas = nullptr;  // for a LAPACK routine, the one under it
  CpuWay way = CpuWay::unchanged;
  // Otherwise it holds for this call alone, since something could not be loaded yet.
  bool is_final = false;

  [[nodiscard]] void* take(const Frame& frame) const { return serve != nullptr ? serve(*this, frame) : function; }
};

struct ForkHandlers;
struct LedgerHead;

struct CoreApi {
  std::size_t size;

  Binding (*bind_for_provider)(const Provider& provider, const char* name);
  // Whether the provider gets calls from code that was linked to another library.
  bool (*is_preloaded)(const Provider& provider);
  // For a preloaded provider: the function that must get this call instead of ours; null if there is none.
  void* (*foreign_function)(const Provider& provider, const char* name, const void* caller);

  // `function` is what the loader has bound `name` to, in a BLAS or LAPACK.
  Binding (*bind_for_guest)(const char* name, void* function);
  // Makes a call of `name` that has nothing to do, and is valid with integers of either width.
  void (*make_no_op_call)(const char* name, void* function);

  // For the guest, which is loaded before the core.
  void (*note_first_standard_error)(FileIdentity identity);

  liftblas_state (*status)();
  const char* (*status_reason)();
  liftblas_counters (*counters)();
  liftblas_gpu_mode (*gpu_mode)();
  void (*set_gpu_mode)(liftblas_gpu_mode mode);
  liftblas_state (*start_gpu)();
  void (*release_gpu_memory)();

  // For a ledger that is made after the first call.
  void (*attach_ledger)();

  // For the guest, which may load the core while a fork is under way.
  const ForkHandlers* fork_handlers;

  void (*start_server_ahead)();
  // The ledger that the environment names, which then stays within reach; null if there is none.
  LedgerHead* (*map_ledger)();
};

}  // namespace liftblas

extern "C" [[gnu::visibility("default")]] const liftblas::CoreApi liftblas_core;
