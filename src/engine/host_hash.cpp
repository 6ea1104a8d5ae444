#include "engine/host_hash.hpp"

#include <immintrin.h>

namespace liftblas {
namespace {

constexpr Index tiles_a_piece = 32;

void add_words(const std::byte* data, const std::uint32_t* key, Index words, Digest& digest) {
  for (Index i = 0; i < words; ++i) {
    std::uint32_t word = 0;
    std::memcpy(&word, data + 4 * i, sizeof word);
    for (Index sum = 0; sum < 4; ++sum) digest[sum] += std::uint64_t{word} * key[i + sum * hash_key_shift];
  }
}

[[gnu::target("avx2")]] inline __m256i eight_words(const void* at) {
  return _mm256_loadu_si256(static_cast<const __m256i*>(at));
}

// A multiplication takes the even words, so the odd ones are shifted down.
[[gnu::target("avx2")]] void add_words_with_avx2(const std::byte* data, const std::uint32_t* key, Index words,
                                                 Digest& digest) {
  __m256i sums[4] = {};  // NOLINT(modernize-avoid-c-arrays): a template would drop the type's attributes
  Index done = 0;
  for (; done + 8 <= words; done += 8) {
    _mm_prefetch(data + 4 * done + 8192, _MM_HINT_T1);
    const __m256i even = eight_words(data + 4 * done), odd = _mm256_srli_epi64(even, 32);
#pragma GCC unroll 4
    for (Index sum = 0; sum < 4; ++sum) {
      const std::uint32_t* const keys = key + done + sum * hash_key_shift;
      sums[sum] = _mm256_add_epi64(sums[sum], _mm256_mul_epu32(even, eight_words(keys)));
      sums[sum] = _mm256_add_epi64(sums[sum], _mm256_mul_epu32(odd, eight_words(keys + 1)));
    }
  }
  for (Index sum = 0; sum < 4; ++sum) {
    for (int lane = 0; lane < 4; ++lane) digest[sum] += static_cast<std::uint64_t>(sums[sum][lane]);
  }
  add_words(data + 4 * done, key + done, words - done, digest);
}

}  // namespace

HostHash::HostHash(const HostBlock& matrix, const HashKey& key, Scan* scan)
    : matrix_(matrix), tiles_(matrix, matrix.element_size), key_(key), scan_(scan) {
  digests_.reserve(static_cast<std::size_t>(tiles_.count));
}

Digest HostHash::digest_of(Index tile, Scan::Part& seen) const {
  const Rect rect = tiles_.rect_of(tile, matrix_);
  const Index size = matrix_.element_size;
  Digest digest{};
  const auto add = [&](Index row, Index col, Index bytes) {
    const std::byte* const data = matrix_.at(row, col);
    const Index place = (row - rect.rows.begin + (col - rect.cols.begin) * tiles_.rows) * size / 4;
    (__builtin_cpu_supports("avx2") ? add_words_with_avx2 : add_words)(data, &key_[place], bytes / 4, digest);
    if (scan_ != nullptr) scan_->look_at(data, bytes, seen);
  };
  if (matrix_.mask.part == Uplo::full && matrix_.ld == tiles_.rows) {
    add(0, rect.cols.begin, rect.area() * size);
    return digest;
  }
  for (Index col = rect.cols.begin; col < rect.cols.end; ++col) {
    Range rows = matrix_.mask.rows_in({rect.rows, {col, col + 1}});
    if (matrix_.mask.real_diagonal && rows.contains({col, col + 1})) {
      add(rows.begin, col, (col - rows.begin) * size + size / 2);
      rows.begin = col + 1;
    }
    if (!rows.empty()) add(rows.begin, col, rows.size() * size);
  }
  return digest;
}

void HostHash::advance(Run& run) {
  const Index first = std::ssize(digests_), threads = run.engine().pool().helpers() + 1;
  const Index pieces = first == 0 ? threads : 4 * threads, length = first == 0 ? 4 : tiles_a_piece;
  const Range batch = Range{first, tiles_.count}.before(first + pieces * length);
  digests_.resize(static_cast<std::size_t>(batch.end));
  run.for_each(static_cast<std::size_t>(ceil_div(batch.size(), length)), [&](std::size_t piece) {
    const Index begin = first + static_cast<Index>(piece) * length;
    Scan::Part seen;
    for (Index tile = begin; tile < std::min(begin + length, batch.end); ++tile) digests_[tile] = digest_of(tile, seen);
    if (scan_ != nullptr) scan_->add(seen);
  });
}

bool HostHash::advance_along(Run& run, const std::vector<Digest>& expected) {
  const Index compared = std::ssize(digests_);
  advance(run);
  return std::equal(digests_.begin() + compared, digests_.end(), expected.begin() + compared);
}

}  // namespace liftblas
