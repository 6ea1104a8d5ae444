#include "engine/host_copy.hpp"

#include <immintrin.h>

#include <algorithm>
#include <cstdint>
#include <cstring>

namespace liftblas {
namespace {

constexpr Index line_bytes = 64;
constexpr Index prefetch_bytes = 2048;
constexpr Index pieces_a_slice = 16;
// Waking a copy thread takes longer.
constexpr Index most_bytes_to_copy_at_once = 128 << 10;
constexpr int most_bypassing_threads = 8;

// `next` is what will be read afterwards.
[[gnu::target("avx2")]] void stream_lines(std::byte* to, const std::byte* from, Index bytes, const std::byte* next) {
  const auto head = static_cast<Index>(-reinterpret_cast<std::uintptr_t>(to) % line_bytes);
  std::memcpy(to, from, static_cast<std::size_t>(head));
  const Index ahead = std::min(prefetch_bytes, bytes);
  Index done = head;
  for (; done + line_bytes <= bytes; done += line_bytes) {
    _mm_prefetch(done + ahead < bytes ? from + done + ahead : next + (done + ahead - bytes), _MM_HINT_T1);
    for (const Index half : {done, done + line_bytes / 2}) {
      _mm256_stream_si256(reinterpret_cast<__m256i*>(to + half),
                          _mm256_loadu_si256(reinterpret_cast<const __m256i*>(from + half)));
    }
  }
  std::memcpy(to + done, from + done, static_cast<std::size_t>(bytes - done));
}

void copy_run(bool bypasses_cache, std::byte* to, const std::byte* from, Index bytes, const std::byte* next) {
  if (bypasses_cache && bytes >= 4 * line_bytes && __builtin_cpu_supports("avx2"))
    return stream_lines(to, from, bytes, next);
  std::memcpy(to, from, static_cast<std::size_t>(bytes));
}

}  // namespace

HostCopy::Manner HostCopy::upload_manner(Index total_bytes, bool overlaps_downloads, int threads) {
  // Bypassing is faster for each thread, but many threads need the memory bandwidth that the cache saves. Even they
  // gain only in a long upload: the card reads a core's own cache at half speed, so slots must have left it in time.
  const Index longest_bypass = overlaps_downloads ? 24 << 20 : 192 << 20;
  return {Direction::to_slot, threads <= most_bypassing_threads || total_bytes <= longest_bypass};
}

HostCopy::Manner HostCopy::download_manner(Index total_bytes) {
  // A small result is best left in the cache, and a large one is not worth reading before it is written.
  return {Direction::from_slot, total_bytes > 32 << 20};
}

void HostCopy::start(CopyPool& pool, Access& access, Manner manner, const Transfer& transfer, const Rect& rect,
                     std::byte* slot) {
  manner_ = manner;
  matrix_ = transfer.matrix;
  scan_ = transfer.scan;
  rect_ = rect;
  slot_ = slot;
  const Index piece_bytes =
      std::max<Index>(round_up(rect.area() * matrix_.element_size / pieces_a_slice, 4096), 32 << 10);
  piece_elements_ = piece_bytes / matrix_.element_size;
  const auto pieces = static_cast<std::size_t>(rect.empty() ? 0 : ceil_div(rect.area(), piece_elements_));
  if (rect.area() * matrix_.element_size <= most_bytes_to_copy_at_once) {
    for (std::size_t piece = 0; piece < pieces; ++piece) run(piece);
    return;
  }
  access.admit(pieces);
  pool.submit(*this, pieces, &access);
}

void HostCopy::run(std::size_t piece) const noexcept {
  const Index height = rect_.rows.size();
  const Index begin = static_cast<Index>(piece) * piece_elements_;
  const Index end = std::min(begin + piece_elements_, rect_.area());
  Scan::Part seen;
  if (matrix_.mask.part == Uplo::full && matrix_.ld == height) {
    // In one run, since the columns may be only a few elements long.
    const Index offset = begin * matrix_.element_size;
    std::byte* const host = matrix_.at(rect_.rows.begin, rect_.cols.begin) + offset;
    copy(host, slot_ + offset, (end - begin) * matrix_.element_size, host, seen);
  } else {
    for (Index col = begin / height; col * height < end; ++col) {
      const Index origin = rect_.rows.begin - col * height;
      copy_column(rect_.cols.begin + col, rect_.rows.within({origin + begin, origin + end}), seen);
    }
  }
  if (scan_ != nullptr) scan_->add(seen);
  _mm_sfence();
}

void HostCopy::copy(std::byte* host, std::byte* packed, Index bytes, const std::byte* next_in_host,
                    Scan::Part& seen) const {
  const bool goes_up = manner_.direction == Direction::to_slot;
  const std::byte* const from = goes_up ? host : packed;
  copy_run(manner_.bypasses_cache, goes_up ? packed : host, from, bytes, goes_up ? next_in_host : packed + bytes);
  // Afterwards, when it is in the cache.
  if (scan_ != nullptr) scan_->look_at(from, bytes, seen);
}

void HostCopy::copy_column(Index col, Range rows, Scan::Part& seen) const {
  rows = matrix_.mask.rows_in({rows, {col, col + 1}});
  if (rows.empty()) return;
  const Index size = matrix_.element_size;
  const auto packed = [&](Index row) {
    return slot_ + (row - rect_.rows.begin + (col - rect_.cols.begin) * rect_.rows.size()) * size;
  };
  const std::byte* const next = matrix_.at(rect_.rows.begin, std::min(col + 1, rect_.cols.end - 1));
  const auto copy_from = [&](Index row, Index bytes) { copy(matrix_.at(row, col), packed(row), bytes, next, seen); };
  if (!matrix_.mask.real_diagonal || !rows.contains({col, col + 1})) return copy_from(rows.begin, rows.size() * size);
  // The diagonal's imaginary part may hold anything, so it is neither copied nor scanned.
  copy_from(rows.begin, (col - rows.begin) * size + size / 2);
  std::byte* const diagonal = manner_.direction == Direction::to_slot ? packed(col) : matrix_.at(col, col);
  std::memset(diagonal + size / 2, 0, static_cast<std::size_t>(size / 2));
  if (col + 1 < rows.end) copy_from(col + 1, (rows.end - col - 1) * size);
}

}  // namespace liftblas
