#include "engine/prefault.hpp"

#include <sys/mman.h>

#include <algorithm>

namespace liftblas {
namespace {

constexpr std::uintptr_t page = 4096;
constexpr std::uintptr_t huge_page = 2 << 20;
constexpr int populate_write = 23;  // MADV_POPULATE_WRITE; kernels before 5.14 refuse it, which does no harm

void* pointer(std::uintptr_t address) { return reinterpret_cast<void*>(address); }  // NOLINT(performance-no-int-to-ptr)

}  // namespace

void Prefault::start(CopyPool& pool, const Plan& plan, Extent result) {
  const HostMatrix& matrix = plan.matrix(Operand::c);
  // Wide gaps between the columns may be memory that the program never means to use.
  const bool is_dense = (matrix.ld - result.rows) * matrix.element_size < static_cast<Index>(page);
  begin_ = reinterpret_cast<std::uintptr_t>(matrix.data) / page * page;
  end_ = reinterpret_cast<std::uintptr_t>(matrix.at(result.rows, result.cols - 1));
  if (!plan.overwrites_result || !is_dense || end_ - begin_ < 2 * huge_page || !looks_untouched()) return;
  // Pieces end where huge pages do, so that no two threads clear the same one.
  piece_bytes_ = ((end_ - begin_) / huge_page / (CopyPool::most_pieces - 2) + 1) * huge_page;
  pieces_ = (end_ - 1) / piece_bytes_ - begin_ / piece_bytes_ + 1;
  backward_ = plan.shares.front().downloads.front().rect.cols.begin > 0;
  pool.offer(*this, pieces_);
}

bool Prefault::looks_untouched() const {
  for (const std::uintptr_t quarter : {1, 3}) {
    unsigned char state = 1;
    mincore(pointer((begin_ + (end_ - begin_) / 4 * quarter) / page * page), page, &state);
    if ((state & 1) == 0) return true;
  }
  return false;
}

void Prefault::run(std::size_t piece) const noexcept {
  const std::uintptr_t start = (begin_ / piece_bytes_ + (backward_ ? pieces_ - 1 - piece : piece)) * piece_bytes_;
  const std::uintptr_t from = std::max(start, begin_);
  madvise(pointer(from), std::min(start + piece_bytes_, end_) - from, populate_write);
}

}  // namespace liftblas
