// The block sizes of a plan, and what they cost. The router uses this without building a plan.
#pragma once

#include <optional>

#include "blas/call.hpp"
#include "blas/shape.hpp"
#include "router/machine.hpp"

namespace liftblas {

// Keeps every size and pitch on the card well inside cuBLAS's 32-bit arguments.
inline constexpr Index largest_extent = Index{1} << 22;

// A busy host copies blocks of fewer rows than this at half speed.
constexpr Index long_run(Type type) { return 8192 / element_size(type); }

struct TilingLimits {
  Index memory_bytes = 0;
  // Block sizes are multiples of this. Tests lower both, to take small matrices down the many-block paths.
  Index granule = 128;
  Index smallest_block_bytes = Index{1} << 20;
};

struct DeviceSpeed {
  double flops_per_second = 50e12;  // in the call's type
  double bytes_per_second = 40e9;   // one way, from or to the caller's memory
};

struct DeviceBudget {
  TilingLimits limits;
  DeviceSpeed speed;
};

// The result is cut into bands, and each band into blocks that are finished one after another.
struct Tiling {
  // Blocks advance down the rows of the result, not along its columns.
  bool by_rows = false;
  // What a band's blocks have in common stays on the card: a factor, or in trmm and trsm the band itself.
  // Otherwise every block streams all that it reads, panel by panel.
  bool keeps_band = true;
  // trmm and trsm: A stays on the card from band to band.
  bool keeps_triangle = false;
  Index band = 0;
  // A wider first block, computed panel by panel while the kept factor goes up. May be 0.
  Index lead = 0;
  Index block = 0;
  Index panel = 0;
  Index granule = 1;

  // Converts between (rows, columns) and (band, block).
  [[nodiscard]] Rect oriented(const Rect& rect) const { return by_rows ? rect.transposed() : rect; }
};

struct Traffic {
  double up_bytes = 0;
  double down_bytes = 0;
  // Uploaded before the first download can start.
  double head_bytes = 0;
  double blocks = 1;
};

// The part of the result between the fractions `from` and `to` of a call's work. May be empty.
Rect region_between(const Call& call, double from, double to, Index granule);

// Tiles the part `region` of the result. Fails if not even the smallest blocks fit.
std::optional<Tiling> choose_tiling(const Call& call, const Rect& region, const TilingLimits& limits,
                                    const DeviceSpeed& speed);

// For gemm.
inline Tiling in_one_block(const Call& call) {
  // The first panel is a quarter.
  return {.keeps_band = false, .band = call.m, .block = call.n, .panel = 4 * call.k};
}

Traffic traffic_of(const Call& call, const Rect& region, const Tiling& tiling);

}  // namespace liftblas
