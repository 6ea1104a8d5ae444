#include "scalapack/grid.hpp"

#include <utility>

namespace liftblas::scalapack {
namespace {

// The C library reuses a buffer of this size, and maps a larger one afresh each time.
constexpr Index bytes_a_rank = 24 << 20;
// Older releases of p?gemr2d end the job above 2 GB.
constexpr Index most_bytes_a_move = 512 << 20;

constexpr const char *to_all = "All", *any_topology = " ";

Index local_count(Index count, Index block, Index place, Index first_at, Index places) {
  const Index turn = (place - first_at + places) % places, cycle = block * places;
  return count / cycle * block + std::clamp<Index>(count % cycle - turn * block, 0, block);
}

bool is_on_one_rank(const Descriptor& descriptor) {
  return descriptor.block_rows >= descriptor.rows && descriptor.block_cols >= descriptor.cols;
}

// p?gemr2d counts elements in 32 bits, so a matrix that one rank has whole is given to it piece by piece.
Submatrix piece_of(Submatrix matrix, const Rect& rect, Index element_size) {
  matrix.row += static_cast<int>(rect.rows.begin);
  matrix.col += static_cast<int>(rect.cols.begin);
  if (!is_on_one_rank(matrix.descriptor) || matrix.descriptor.ld < matrix.descriptor.rows) return matrix;
  matrix.data += Index{std::exchange(matrix.col, 1) - 1} * matrix.descriptor.ld * element_size;
  return matrix;
}

}  // namespace

std::optional<Library> Library::within(const Scope& scope) {
  bool has_all = true;
  const auto find = [&](const char* name) {
    void* const function = scope.find(name);
    has_all &= function != nullptr;
    return reinterpret_cast<Function*>(function);
  };
  const Library library{find("blacs_gridinfo_"),
                        find("dgamn2d_"),
                        find("igebs2d_"),
                        find("igebr2d_"),
                        {find("psgemr2d_"), find("pdgemr2d_"), find("pcgemr2d_"), find("pzgemr2d_")}};
  auto* const divide_up = reinterpret_cast<int (*)(const void*, const void*)>(scope.find("iceil_"));
  const std::int64_t five_or_more = (std::int64_t{1} << 32) + 5, two = 2;
  return has_all && divide_up != nullptr && divide_up(&five_or_more, &two) == 3 ? std::optional(library) : std::nullopt;
}

Grid::Grid(const Library& library, int context) : context(context), library_(library) {
  library.grid_info(&context, &rows, &cols, &row, &col);
}

Extent Grid::share_of(const Descriptor& descriptor) const {
  return {local_count(descriptor.rows, descriptor.block_rows, row, descriptor.first_row_at, rows),
          local_count(descriptor.cols, descriptor.block_cols, col, descriptor.first_col_at, cols)};
}

bool Grid::holds(const Submatrix& matrix, Extent extent) const {
  const Descriptor& all = matrix.descriptor;
  return all.kind == 1 && all.context == context &&
         std::min({all.block_rows, all.block_cols, matrix.row, matrix.col}) >= 1 && 0 <= all.first_row_at &&
         all.first_row_at < rows && 0 <= all.first_col_at && all.first_col_at < cols &&
         matrix.row - 1 + extent.rows <= all.rows && matrix.col - 1 + extent.cols <= all.cols &&
         all.ld >= std::max<Index>(share_of(all).rows, 1);
}

std::optional<Index> Grid::local_row(const Descriptor& descriptor, Index global) const {
  if ((global / descriptor.block_rows + descriptor.first_row_at) % rows != row) return {};
  return local_count(global, descriptor.block_rows, row, descriptor.first_row_at, rows);
}

Descriptor Grid::in_blocks(Extent extent, Index order) const {
  Descriptor descriptor{1,
                        context,
                        static_cast<int>(extent.rows),
                        static_cast<int>(extent.cols),
                        static_cast<int>(order),
                        static_cast<int>(order)};
  descriptor.ld = static_cast<int>(std::max<Index>(share_of(descriptor).rows, 1));
  return descriptor;
}

Descriptor Grid::all_on(int root, Extent extent) const {
  const auto height = static_cast<int>(extent.rows), width = static_cast<int>(extent.cols);
  return {1, context, height, width, height, width, root / cols, root % cols, height};
}

void Grid::take_minimum(std::span<double> numbers) const {
  const int count = static_cast<int>(numbers.size()), columns = 1, none = -1;
  library_.minimum(&context, to_all, any_topology, &count, &columns, numbers.data(), &count, &none, &none, &none, &none,
                   &none);
}

void Grid::broadcast(int root, void* data, Index bytes) const {
  const int count = static_cast<int>(bytes / 4), columns = 1, root_row = root / cols, root_col = root % cols;
  if (count == 0 || size() == 1) return;
  (rank() == root ? library_.send : library_.receive)(&context, to_all, any_topology, &count, &columns, data, &count,
                                                      &root_row, &root_col);
}

void Grid::move(Type type, const Submatrix& from, const Submatrix& to, Extent extent, Uplo part) const {
  const Index ranks = is_on_one_rank(from.descriptor) || is_on_one_rank(to.descriptor) ? 1 : size();
  const Index elements = std::min(bytes_a_rank * ranks, most_bytes_a_move) / element_size(type);
  const Index width = std::max<Index>(elements / extent.rows, 1);
  for (Index first = 0; first < extent.cols; first += width) {
    const Rect rect = Mask{part}.trim(whole(extent).within({{0, extent.rows}, {first, first + width}}));
    const Submatrix source = piece_of(from, rect, element_size(type)), target = piece_of(to, rect, element_size(type));
    const auto m = static_cast<int>(rect.rows.size()), n = static_cast<int>(rect.cols.size());
    library_.redistribute[static_cast<int>(type)](&m, &n, source.data, &source.row, &source.col, &source.descriptor,
                                                  target.data, &target.row, &target.col, &target.descriptor, &context);
  }
}

}  // namespace liftblas::scalapack
