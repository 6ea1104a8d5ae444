// Where CPU BLASes are looked for, and in which order.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "fallback/library.hpp"

namespace liftblas {

struct Discovery {
  std::optional<BlasLibrary> library;
  // Why the BLAS that was asked for is not the one found, or what was tried if none was.
  std::string complaint;
};

// `wanted` is LIFTBLAS_CPU_BLAS, and may be empty.
Discovery discover_cpu_blas(const std::string& wanted, bool wide_integers);

// A function of any installed BLAS, for when the one in use lacks it and we have none of our own.
void* find_in_any_cpu_blas(const char* name, bool wide_integers);

}  // namespace liftblas
