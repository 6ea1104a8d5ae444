// The kernels as the build has compiled them; packaging/compile_kernels.cpp writes the definitions.
#pragma once

#include <array>
#include <span>
#include <string_view>

namespace liftblas::cuda {

struct KernelSymbols {
  std::string_view name;
  std::array<const char*, 4> by_type;
};

extern const std::span<const KernelSymbols> kernel_symbols;

struct KernelImage {
  int generation;  // the major part of the compute capability
  std::string_view bytes;
};

// Machine code for each generation of cards, and last the PTX of the newest, for later ones.
extern const std::span<const KernelImage> kernel_images;

}  // namespace liftblas::cuda
