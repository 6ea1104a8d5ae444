// The program's own BLACS and p?gemr2d, on one context. We link no MPI.
#pragma once

#include <optional>
#include <span>

#include "matrix/geometry.hpp"
#include "system/loaded_objects.hpp"

namespace liftblas::scalapack {

struct Library {
  // Fails unless it has them all, and integers of 32 bits.
  static std::optional<Library> within(const Scope& scope);

  using Function = void(...);
  Function *grid_info, *minimum, *send, *receive;
  std::array<Function*, type_count> redistribute;
};

// Of a matrix that is dealt out in blocks.
struct Descriptor {
  int kind = 1, context, rows, cols, block_rows, block_cols, first_row_at, first_col_at, ld;
};

// Such a matrix from one of its elements on, which counts from 1.
struct Submatrix {
  std::byte* data;
  int row, col;
  Descriptor descriptor;
};

class Grid {
 public:
  Grid(const Library& library, int context);

  [[nodiscard]] bool has_this_rank() const { return rows > 0 && row >= 0 && col >= 0; }
  [[nodiscard]] int size() const { return rows * cols; }
  [[nodiscard]] int rank() const { return row * cols + col; }

  // Whether ScaLAPACK would accept it here.
  [[nodiscard]] bool holds(const Submatrix& matrix, Extent extent) const;
  // The rows and columns that this rank has.
  [[nodiscard]] Extent share_of(const Descriptor& descriptor) const;
  // Where this rank has a row, both from 0, if it does.
  [[nodiscard]] std::optional<Index> local_row(const Descriptor& descriptor, Index global) const;
  [[nodiscard]] Descriptor in_blocks(Extent extent, Index order) const;
  [[nodiscard]] Descriptor all_on(int root, Extent extent) const;

  // The rest is collective.

  // Each number becomes the least of all ranks'. None is negative.
  void take_minimum(std::span<double> numbers) const;
  // Whole words of four bytes.
  void broadcast(int root, void* data, Index bytes) const;
  // For a triangle, it also moves some elements beside it.
  void move(Type type, const Submatrix& from, const Submatrix& to, Extent extent, Uplo part) const;

  int context;
  int rows = -1, cols = -1, row = -1, col = -1;

 private:
  const Library& library_;
};

}  // namespace liftblas::scalapack
