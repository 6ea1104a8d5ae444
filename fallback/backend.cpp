#include "fallback/backend.hpp"

#include <array>
#include <atomic>
#include <memory>
#include <string_view>

#include "fallback/discovery.hpp"
#include "fallback/error_handler.hpp"
#include "fallback/supplied.hpp"
#include "system/cores.hpp"
#include "system/log.hpp"

namespace liftblas {
namespace {

std::array<std::atomic<const BlasLibrary*>, 2> backends;

// MKL returns complex numbers as Intel's Fortran does, not as GNU's.
bool is_unusable(const BlasLibrary& library, std::string_view name) {
  return library.blas.kind == CpuBlasKind::mkl && (name.substr(1) == "dotc_" || name.substr(1) == "dotu_");
}

}  // namespace

const BlasLibrary& bind_backend(const std::string& wanted, bool wide_integers) {
  std::atomic<const BlasLibrary*>& published = backends[wide_integers ? 1 : 0];
  if (const BlasLibrary* library = published) return *library;
  // OpenBLAS sizes and places its threads by the affinity of the thread that loads it.
  const WidenedAffinity affinity;
  const Discovery discovery = discover_cpu_blas(wanted, wide_integers);
  if (!discovery.library) die(discovery.complaint);
  // Racing threads each load and one publishes, because a lock held across dlopen can deadlock.
  auto library = std::make_unique<const BlasLibrary>(*discovery.library);
  const BlasLibrary* first = nullptr;
  if (!published.compare_exchange_strong(first, library.get())) return *first;
  if (!discovery.complaint.empty()) warn({discovery.complaint});
  return *library.release();
}

const BlasLibrary& backend(bool wide_integers) { return *backends[wide_integers ? 1 : 0]; }

void* function_at_hand(const char* name, bool wide_integers) {
  const BlasLibrary& library = backend(wide_integers);
  void* function = is_error_handler(name) ? find_program_error_handler(name) : nullptr;
  if (function == nullptr && !is_unusable(library, name)) function = library.find(name);
  return function != nullptr ? function : supplied_function(name, wide_integers);
}

void* backend_function(const char* name, bool wide_integers) {
  void* function = function_at_hand(name, wide_integers);
  if (function == nullptr) function = find_in_any_cpu_blas(name, wide_integers);
  if (function != nullptr) return function;
  die(backend(wide_integers).path + " has no " + name +
      ", nor has any other CPU BLAS here. Install OpenBLAS, which has");
}

}  // namespace liftblas
