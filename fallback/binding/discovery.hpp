// Where CPU BLASes and LAPACKs are looked for, and in which order.
#pragma once

#include <optional>
#include <string>

#include "fallback/binding/library.hpp"

namespace liftblas {

struct Discovery {
  std::optional<CpuLibrary> library;
  // Why the library that was asked for is not the one found, or what was tried if none was.
  std::string complaint;
};

// `wanted` is LIFTBLAS_CPU_BLAS, and may be empty.
Discovery discover_cpu_blas(const std::string& wanted, bool is_ilp64);

// `wanted` and no other. Its lack in this width alone is nothing to complain of.
Discovery discover_named_blas(const std::string& wanted, bool is_ilp64);

// The same two for LIFTBLAS_CPU_LAPACK. `wanted_blas` is LIFTBLAS_CPU_BLAS, whose own LAPACK is the default.
Discovery discover_cpu_lapack(const std::string& wanted, const std::string& wanted_blas, bool is_ilp64);
Discovery discover_named_lapack(const std::string& wanted, bool is_ilp64);

// Whether the process can spare the threads and the address space that OpenBLAS takes when it is loaded. Without them
// OpenBLAS would end the program, or hang it.
bool has_room_for_openblas();

}  // namespace liftblas
