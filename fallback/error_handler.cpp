#include "fallback/error_handler.hpp"

#include <dlfcn.h>

#include <algorithm>
#include <array>

#include "system/loaded_objects.hpp"

namespace liftblas {

void* find_program_error_handler(const char* name) {
  // RTLD_NEXT would miss NumPy's, which is in a module loaded with RTLD_LOCAL.
  for (const std::string& object : loaded_objects()) {
    void* const handler = symbol_defined_by(object, name);
    constexpr std::array library_marks{"dgemm_", "cblas_dgemm", "dgetrf_"};
    const auto defines = [&](const char* mark) { return symbol_defined_by(object, mark) != nullptr; };
    if (handler != nullptr && std::none_of(library_marks.begin(), library_marks.end(), defines)) return handler;
  }
  return nullptr;
}

}  // namespace liftblas
