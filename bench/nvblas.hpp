#pragma once

#include <string>
#include <vector>

#include "blas/cpu_blas.hpp"

namespace liftblas::bench {

// NVBLAS with automatic pinning, once for each of the tile sizes 2048, 4096 and 8192. Empty if it is not installed.
std::vector<CpuBlas> load_nvblas(const std::string& cpu_blas_path);

}  // namespace liftblas::bench
