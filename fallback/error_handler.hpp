#pragma once

#include <string_view>

namespace liftblas {

// xerbla_ or cblas_xerbla. Fronts use this too.
constexpr bool is_error_handler(std::string_view name) { return name == "xerbla_" || name == "cblas_xerbla"; }

// The program's own handler of that name, which ours hides when we are preloaded; null if it has none.
void* find_program_error_handler(const char* name);

}  // namespace liftblas
