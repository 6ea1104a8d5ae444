// libblas.so.3, and with LIFTBLAS_ILP64 libblas64.so.3.
#include "front/common/lazy_binding.hpp"

#include <algorithm>
#include <string_view>

#pragma GCC visibility push(hidden)
extern "C" {
extern const std::array<void*, liftblas::front::symbol_names.size()> liftblas_last_resort;

// Netlib's handlers read these to translate a Fortran position into CBLAS's.
[[gnu::visibility("default")]] int RowMajorStrg;
[[gnu::visibility("default")]] int CBLAS_CallFromC;
// The last resort is not built to share its own.
extern int reference_RowMajorStrg, reference_CBLAS_CallFromC;
}
#pragma GCC visibility pop

namespace liftblas::front {
namespace {

void* last_resort(const char* name) {
  const auto* const found = std::ranges::find(symbol_names, name);
  return found == symbol_names.end() ? nullptr : liftblas_last_resort[found - symbol_names.begin()];
}

void* stand_in(const char* name) {
  const std::string_view wanted = name;
  if (wanted == "RowMajorStrg") return &RowMajorStrg;
  if (wanted == "CBLAS_CallFromC") return &CBLAS_CallFromC;
  return way_to_handler(name);
}

}  // namespace

constinit const Provider provider{LIFTBLAS_ILP64, last_resort, stand_in, next_symbol};

void prepare_for_handler() {
  static std::atomic<bool> was_from_last_resort;
  if (was_from_last_resort.exchange(reference_CBLAS_CallFromC != 0) || reference_CBLAS_CallFromC != 0) {
    RowMajorStrg = reference_RowMajorStrg;
    CBLAS_CallFromC = reference_CBLAS_CallFromC;
  }
}

}  // namespace liftblas::front
