// What a card can do besides level 3: a struct for each step, on device memory and always in full precision. Those with
// LAPACK's names do what its routines do, and their input is finite. No size is 0.
//
// A back end has a file for each, in src/cuda/module/steps and tests/sim/steps, and fails to link without it.
#pragma once

#include <string_view>
#include <tuple>

#include "device/table.hpp"
#include "matrix/digest.hpp"

namespace liftblas::steps {

struct Matrix {
  void* data;
  Index rows, cols, ld;

  [[nodiscard]] bool is(Index height, Index width) const { return rows == height && cols == width; }
};

// Memory that a step touches. The server checks that it is the client's.
struct Operand {
  enum Use : std::uint8_t { read, written, updated };
  // Nothing may overlap any but a plain matrix, since it may hold indices.
  enum Form : std::uint8_t { matrix, in_other_precision, numbers, reals, indices };

  Use use;
  Matrix place;
  Mask mask;  // of what is read
  Form form = matrix;

  [[nodiscard]] Type number_type(Type type) const {
    return form == reals ? real_type(type) : form == in_other_precision ? other_precision(type) : type;
  }
  [[nodiscard]] Index element_bytes(Type type) const {
    return form == indices ? sizeof(Index) : element_size(number_type(type));
  }
};

using enum Operand::Use;
using enum Operand::Form;

inline Operand vector(Operand::Use use, Operand::Form form, void* data, Index length, Index count = 1) {
  return {use, {data, length, count, length}, {}, form};
}

// Each implies those before it.
enum class Needs : std::uint8_t {
  nothing,
  solver,     // the vendor's library, and a workspace
  answer,     // it can end with an INFO, so it is waited for
  iteration,  // it can fail on a hard matrix
};

struct Traits {
  std::string_view name;
  Needs needs;
};

inline bool is_valid(Op op) { return op == Op::none || op == Op::transpose || op == Op::adjoint; }
inline bool is_flip(Op op) { return op == Op::transpose || op == Op::adjoint; }
inline bool is_valid(Side side) { return side == Side::left || side == Side::right; }
inline bool is_valid(Uplo uplo) { return uplo == Uplo::lower || uplo == Uplo::upper; }

// Each step has its traits, says whether its sizes and options agree, and lists its operands, the result first.

// A triangle with its diagonal, or all of a matrix of any shape.
struct Set {
  static constexpr Traits traits{"set", Needs::nothing};
  Uplo part;
  double beside, diagonal;
  Matrix a;

  [[nodiscard]] bool is_well_formed() const { return is_valid(part) || part == Uplo::full; }
  [[nodiscard]] auto operands(Type /*type*/) const { return std::array{Operand{written, a}}; }
};

// b = op(a) factor. They do not overlap, unless they are the same and `op` is none.
struct Copy {
  static constexpr Traits traits{"copy", Needs::nothing};
  Op op;
  Matrix a, b;
  double factor = 1;

  [[nodiscard]] bool is_well_formed() const {
    return is_valid(op) && (op == Op::none ? b.is(a.rows, a.cols) : b.is(a.cols, a.rows));
  }
  [[nodiscard]] auto operands(Type /*type*/) const { return std::array{Operand{written, b}, Operand{read, a}}; }
};

// b = a, which is in the other precision.
struct Convert {
  static constexpr Traits traits{"convert", Needs::nothing};
  Matrix a, b;

  [[nodiscard]] bool is_well_formed() const { return b.is(a.rows, a.cols); }
  [[nodiscard]] auto operands(Type /*type*/) const {
    return std::array{Operand{written, b}, Operand{read, a, {}, in_other_precision}};
  }
};

// Makes `a` equal to op(a), from one triangle or from the mean of both.
struct Mirror {
  static constexpr Traits traits{"mirror", Needs::nothing};
  Uplo source;
  Matrix a;
  Op op = Op::adjoint;

  [[nodiscard]] bool is_well_formed() const {
    return (is_valid(source) || source == Uplo::full) && a.rows == a.cols && is_flip(op);
  }
  [[nodiscard]] auto operands(Type /*type*/) const { return std::array{Operand{updated, a, {source}}}; }
};

// Each column's length, without overflow or underflow on the way. It is finite only if the column is.
struct Norms {
  static constexpr Traits traits{"norms", Needs::nothing};
  Matrix a;
  void* lengths;

  [[nodiscard]] static bool is_well_formed() { return true; }
  [[nodiscard]] auto operands(Type /*type*/) const {
    return std::array{vector(written, reals, lengths, a.cols), Operand{read, a}};
  }
};

// Swaps each row, or from the right each column, with its partner, all at once. Partners count from 0, and name each
// other. One that is out of range is ignored.
struct Swap {
  static constexpr Traits traits{"swap", Needs::nothing};
  Side side;
  void* partners;
  Matrix a;

  [[nodiscard]] bool is_well_formed() const { return is_valid(side); }
  [[nodiscard]] auto operands(Type /*type*/) const {
    return std::array{Operand{updated, a}, vector(read, indices, partners, side == Side::left ? a.rows : a.cols)};
  }
};

// As in matrix/digest.hpp, under the mask that `part` and `diag` make.
struct Hash {
  static constexpr Traits traits{"hash", Needs::nothing};
  static constexpr Index longest = INT32_MAX;
  Uplo part;
  Diag diag;
  Matrix a;
  void *key, *digests;

  [[nodiscard]] HashTiles tiles(Type type) const {
    return {{std::clamp<Index>(a.rows, 1, longest), std::clamp<Index>(a.cols, 1, longest)}, element_size(type)};
  }
  [[nodiscard]] bool is_well_formed() const {
    return (is_valid(part) || part == Uplo::full) && std::max(a.rows, a.cols) <= longest;
  }
  [[nodiscard]] auto operands(Type type) const {
    return std::array{vector(written, indices, digests, 4 * tiles(type).count),
                      Operand{read, a, {part, diag == Diag::unit}},
                      vector(read, indices, key, sizeof(HashKey) / sizeof(Index))};
  }
};

// a = diag(factors) a, or a diag(factors).
struct Scale {
  static constexpr Traits traits{"scale", Needs::nothing};
  Side side;
  void* factors;
  Matrix a;

  [[nodiscard]] bool is_well_formed() const { return is_valid(side); }
  [[nodiscard]] auto operands(Type /*type*/) const {
    return std::array{Operand{updated, a}, vector(read, numbers, factors, side == Side::left ? a.rows : a.cols)};
  }
};

// b = T a + beta b, or from the right a T + beta b, for a tridiagonal T. `bands` has three columns: T's elements below
// its diagonal, on it and above it. The matrices do not overlap.
struct Lagtm {
  static constexpr Traits traits{"lagtm", Needs::nothing};
  Side side;
  void* bands;
  Matrix a, b;
  double beta;

  [[nodiscard]] bool is_well_formed() const { return is_valid(side) && b.is(a.rows, a.cols); }
  [[nodiscard]] auto operands(Type /*type*/) const {
    return std::array{Operand{beta == 0 ? written : updated, b}, Operand{read, a},
                      vector(read, numbers, bands, side == Side::left ? a.rows : a.cols, 3)};
  }
};

// Solves z D - D z = a, where D has the eigenvalues `values`, laid out as by Geev, in a real type with a block for each
// pair. What would not be under a sixteenth, as on the diagonal, is zero instead. The matrices do not overlap.
struct Gaps {
  static constexpr Traits traits{"gaps", Needs::nothing};
  Matrix a;
  void* values;
  Matrix z;

  [[nodiscard]] bool is_well_formed() const { return a.rows == a.cols && z.is(a.rows, a.rows); }
  [[nodiscard]] auto operands(Type type) const {
    return std::array{Operand{written, z}, Operand{read, a},
                      vector(read, numbers, values, a.rows, is_complex(type) ? 1 : 2)};
  }
};

// c becomes the X of a^H X + X b = c, without scaling. In a real type, a number other than zero just below the diagonal
// of `a` or `b` makes a block.
struct Trsyl {
  static constexpr Traits traits{"trsyl", Needs::nothing};
  Matrix a, b, c;

  [[nodiscard]] bool is_well_formed() const { return a.is(c.rows, c.rows) && b.is(c.cols, c.cols); }
  [[nodiscard]] auto operands(Type /*type*/) const {
    return std::array{Operand{updated, c}, Operand{read, a, {Uplo::upper}}, Operand{read, b, {Uplo::upper}}};
  }
};

// The first columns of Bunch and Kaufman's L D op(L) = `a`, which is whole: all of `panel`'s, or all but one. They are
// as sytrf leaves a lower triangle. What is left is a - l op(w), with the rows still in a's order. `state` gets the
// count of columns and then their pivots, and the rest of it is scratch.
struct Lasyf {
  static constexpr Traits traits{"lasyf", Needs::nothing};
  Op op;
  Matrix a, panel;
  void *l, *w, *state;

  [[nodiscard]] Index state_length() const { return 1 + panel.cols + 2 * a.rows; }
  [[nodiscard]] bool is_well_formed() const {
    return is_flip(op) && a.is(panel.rows, panel.rows) && a.rows <= INT32_MAX && 2 <= panel.cols && panel.cols <= 1024;
  }
  [[nodiscard]] auto operands(Type /*type*/) const {
    const auto packed = [&](void* data) { return vector(written, numbers, data, panel.rows, panel.cols); };
    const Index length = is_well_formed() ? state_length() : 0;
    return std::array{Operand{written, panel}, Operand{read, a}, packed(l), packed(w),
                      vector(written, indices, state, length)};
  }
};

// Applies each swap of sytrf's lower triangle to the columns before it. A block's second pivot is 0, and any that is
// out of range is ignored.
struct Syconv {
  static constexpr Traits traits{"syconv", Needs::nothing};
  Matrix a;
  void* pivots;

  [[nodiscard]] bool is_well_formed() const { return a.rows == a.cols; }
  [[nodiscard]] auto operands(Type /*type*/) const {
    return std::array{Operand{updated, a}, vector(read, indices, pivots, a.rows)};
  }
};

// Pivots have 64 bits, and count from 1.
struct Getrf {
  static constexpr Traits traits{"getrf", Needs::answer};
  Matrix a;
  void* ipiv;

  [[nodiscard]] static bool is_well_formed() { return true; }
  [[nodiscard]] auto operands(Type /*type*/) const {
    return std::array{Operand{updated, a}, vector(written, indices, ipiv, std::min(a.rows, a.cols))};
  }
};

struct Potrf {
  static constexpr Traits traits{"potrf", Needs::answer};
  Uplo uplo;
  Matrix a;

  [[nodiscard]] bool is_well_formed() const { return is_valid(uplo) && a.rows == a.cols; }
  [[nodiscard]] auto operands(Type /*type*/) const { return std::array{Operand{updated, a, {uplo}}}; }
};

// The first columns of a pivoted Cholesky factor of `a`, which is whole. Their rows stay in its order. A pivot that is
// not positive gives zeros. `positions` gets each row's place after LAPACK's swaps, from 0, and `remaining` what is
// left of the diagonal. Each of the two is followed by as much again for scratch.
struct Pstf2 {
  static constexpr Traits traits{"pstf2", Needs::nothing};
  Matrix a, l;
  void *pivots, *remaining, *positions;

  [[nodiscard]] bool is_well_formed() const { return a.is(l.rows, l.rows) && l.cols <= l.rows; }
  [[nodiscard]] auto operands(Type /*type*/) const {
    return std::array{Operand{written, l}, Operand{read, a}, vector(written, reals, pivots, l.cols),
                      vector(written, reals, remaining, a.rows, 2), vector(written, indices, positions, a.rows, 2)};
  }
};

struct Geqrf {
  static constexpr Traits traits{"geqrf", Needs::solver};
  Matrix a;
  void* tau;

  [[nodiscard]] static bool is_well_formed() { return true; }
  [[nodiscard]] auto operands(Type /*type*/) const {
    return std::array{Operand{updated, a}, vector(written, numbers, tau, std::min(a.rows, a.cols))};
  }
};

struct Orgqr {
  static constexpr Traits traits{"orgqr", Needs::solver};
  Matrix a;
  Index reflectors;
  void* tau;

  [[nodiscard]] bool is_well_formed() const { return a.rows >= a.cols && a.cols >= reflectors; }
  [[nodiscard]] auto operands(Type /*type*/) const {
    return std::array{Operand{written, a}, Operand{read, {a.data, a.rows, reflectors, a.ld}, {Uplo::lower, true}},
                      vector(read, numbers, tau, reflectors)};
  }
};

// `a` has a column for each reflector.
struct Ormqr {
  static constexpr Traits traits{"ormqr", Needs::solver};
  Side side;
  Op op;
  Matrix a;
  void* tau;
  Matrix c;

  [[nodiscard]] bool is_well_formed() const {
    return is_valid(side) && (op == Op::none || op == Op::adjoint) && a.rows >= a.cols &&
           a.rows == (side == Side::left ? c.rows : c.cols);
  }
  [[nodiscard]] auto operands(Type /*type*/) const {
    return std::array{Operand{updated, c}, Operand{read, a, {Uplo::lower, true}}, vector(read, numbers, tau, a.cols)};
  }
};

// `a` becomes the eigenvectors.
struct Syevd {
  static constexpr Traits traits{"syevd", Needs::iteration};
  Uplo uplo;
  Matrix a;
  void* values;

  [[nodiscard]] bool is_well_formed() const { return is_valid(uplo) && a.rows == a.cols; }
  [[nodiscard]] auto operands(Type /*type*/) const {
    return std::array{Operand{updated, a, {uplo}}, vector(written, reals, values, a.rows)};
  }
};

// `a` is not wide, and is destroyed. `u` is shaped like it, and `v` gets V^H.
struct Gesvd {
  static constexpr Traits traits{"gesvd", Needs::iteration};
  Matrix a;
  void* values;
  Matrix u, v;

  [[nodiscard]] bool is_well_formed() const { return a.rows >= a.cols && u.is(a.rows, a.cols) && v.is(a.cols, a.cols); }
  [[nodiscard]] auto operands(Type /*type*/) const {
    return std::array{Operand{written, u}, Operand{updated, a}, Operand{written, v},
                      vector(written, reals, values, a.cols)};
  }
};

// Faster, but inexact if it perturbs the matrix. `v` gets V itself. It also writes in the gaps between the columns.
struct Gesvdp : Gesvd {
  static constexpr Traits traits{"gesvdp", Needs::iteration};

  [[nodiscard]] auto operands(Type type) const {
    const auto padded = [](const Matrix& part) { return Operand{written, {part.data, part.ld, part.cols, part.ld}}; };
    const auto [left, input, right, diagonal] = Gesvd::operands(type);
    return std::array{left, input, right, diagonal, padded(u), padded(a), padded(v)};
  }
};

// `a` is destroyed. In a real type, the values' imaginary parts follow their real parts.
struct Geev {
  static constexpr Traits traits{"geev", Needs::iteration};
  Matrix a;
  void* values;
  Matrix right;

  [[nodiscard]] bool is_well_formed() const { return a.rows == a.cols && right.is(a.rows, a.rows); }
  [[nodiscard]] auto operands(Type type) const {
    return std::array{Operand{written, right}, Operand{updated, a},
                      vector(written, numbers, values, a.rows, is_complex(type) ? 1 : 2)};
  }
};

using All = std::tuple<Set, Copy, Convert, Mirror, Norms, Swap, Hash, Scale, Lagtm, Gaps, Trsyl, Lasyf, Syconv, Getrf,
                       Potrf, Pstf2, Geqrf, Orgqr, Ormqr, Syevd, Gesvd, Gesvdp, Geev>;

}  // namespace liftblas::steps
