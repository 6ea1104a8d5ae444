#include <bit>

#include "tests/sim/netlib.hpp"

namespace liftblas::sim {

template <>
liftblas_step_outcome simulate(Type type, const steps::Hash& step) {
  return with_type(type, [&]<class T>(T) -> liftblas_step_outcome {
    const HashTiles tiles = step.tiles(type);
    const auto* const key = static_cast<const std::uint32_t*>(step.key);
    const Matrix<T> a(step.a);
    for (Index tile = 0; tile < tiles.count; ++tile) {
      const Rect rect = tiles.rect_of(tile, {a.rows, a.cols});
      Digest digest{};
      for (Index col = rect.cols.begin; col < rect.cols.end; ++col) {
        const Range rows = Mask{step.part, step.diag == Diag::unit}.rows_in({rect.rows, {col, col + 1}});
        for (Index row = rows.begin; row < rows.end; ++row) {
          const auto words = std::bit_cast<std::array<std::uint32_t, sizeof(T) / 4>>(a(row, col));
          Index place = (row - rect.rows.begin + (col - rect.cols.begin) * tiles.rows) * std::ssize(words);
          for (const std::uint64_t word : words) {
            for (Index sum = 0; sum < 4; ++sum) digest[sum] += word * key[place + sum * hash_key_shift];
            ++place;
          }
        }
      }
      std::memcpy(static_cast<Digest*>(step.digests) + tile, &digest, sizeof digest);
    }
    return {};
  });
}

}  // namespace liftblas::sim
