#include "kernel_terms.cuh"

struct Digest {
  unsigned long long sums[4];
};

// A block for each tile; see matrix/digest.hpp.
template <class T>
__global__ void hash(char part, char diag, Matrix<T> a, Index tile_rows, Index tile_cols, Index tiles_down,
                     const unsigned* key, Digest* digests) {
  constexpr unsigned words_an_element = sizeof(T) / 4, key_shift = 8;
  const Index first_row = blockIdx.x % tiles_down * tile_rows, first_col = blockIdx.x / tiles_down * tile_cols;
  const auto height = static_cast<unsigned>(tile_rows),
             words = static_cast<unsigned>(tile_rows * tile_cols) * words_an_element;
  Digest own{};
#pragma unroll 4
  for (unsigned place = thread_number(); place < words; place += block_threads) {
    const Index row = first_row + place / words_an_element % height,
                col = first_col + place / words_an_element / height;
    const bool is_in_mask = row == col ? part == 'F' || diag != 'U' : part != (row < col ? 'L' : 'U');
    if (row >= a.rows || col >= a.cols || !is_in_mask) continue;
    const unsigned long long word = reinterpret_cast<const unsigned*>(&a(row, col))[place % words_an_element];
    for (unsigned sum = 0; sum < 4; ++sum) own.sums[sum] += word * key[place + sum * key_shift];
  }
  own = across_block(own, [](Digest x, Digest y) {
    for (int sum = 0; sum < 4; ++sum) x.sums[sum] += y.sums[sum];
    return x;
  });
  if (thread_number() == 0) digests[blockIdx.x] = own;
}
