// The product of a row vector with a matrix in host memory, on several threads. Beside each sum it keeps the sum of its
// terms' squares, which is what its rounding errors grow with. Level 3 and LAPACK are both verified by it.
#pragma once

#include "blas/verify/relation.hpp"
#include "blas/verify/tiles.hpp"

namespace liftblas {

template <class Work>
[[gnu::target("avx2"), gnu::flatten]] void with_avx2(const Work& work, Range outer, Range inner) {
  work(outer, inner);
}

inline double square_of(double value) { return value * value; }
inline double square_of(std::complex<double> value) { return square_of(value.real()) + square_of(value.imag()); }

template <class T>
class VectorProduct {
 public:
  using Wide = std::conditional_t<is_complex_v<T>, std::complex<double>, double>;

  // A sum, and the sum of its terms' squares.
  struct Sum {
    Wide value{};
    double squares = 0;

    Sum operator*(Wide weight) const { return {value * weight, squares * square_of(weight)}; }
    void operator+=(const Sum& other) {
      value += other.value;
      squares += other.squares;
    }
  };

  // Values apart from squares, so that loops over them vectorise.
  struct Vector {
    explicit Vector(Index length) : values(static_cast<std::size_t>(length)), squares(values.size()) {}

    [[nodiscard]] Index size() const { return std::ssize(values); }
    Sum operator[](Index i) const { return {values[i], squares[i]}; }
    void add(Index i, const Sum& sum) {
      values[i] += sum.value;
      squares[i] += sum.squares;
    }
    void add(const Vector& other, Scalar weight) {
      for (Index i = 0; i < size(); ++i) add(i, other[i] * from_scalar<Wide>(weight));
    }

    std::vector<Wide> values;
    std::vector<double> squares;
  };

  explicit VectorProduct(ForEach for_each) : for_each_(for_each) {}

  Vector times(const Vector& x, const Multiplicand& matrix) {
    Vector y(matrix.cols());
    if (matrix.op == Op::none) add_dots(x, matrix, y);
    if (const Op op = matrix.op != Op::none ? matrix.op : matrix.mirror; op != Op::none) add_columns(x, matrix, op, y);
    if (matrix.matrix.mask.part != Uplo::full) add_diagonal(x, matrix, y);
    return y;
  }

  void add_diagonal(const Vector& x, const Multiplicand& matrix, Vector& y) {
    in_tiles(std::min(x.size(), y.size()), 1, 1, [&](Range places, Range /*inner*/) {
      for (Index i = places.begin; i < places.end; ++i) y.add(i, x[i] * Wide(matrix.element<T>(i, i)));
    });
  }

 private:
  template <class Work>
  void in_tiles(Index outer, Index inner, Index least_outer, const Work& work) {
    for_each_tile(for_each_, outer, inner, least_outer, [&](Range first, Range second) {
      __builtin_cpu_supports("avx2") ? with_avx2(work, first, second) : work(first, second);
    });
  }

  static Sum dot(const Vector& x, const T* column, Range rows) {
    Sum sum;
    if constexpr (!is_complex_v<T>) {
      // Reading several places at once is what gets a core near the memory's speed.
      const Index part = rows.size() / 4;
      const double* const values = x.values.data();
      const double* const weights = x.squares.data();
      double value = 0;
      double squares = 0;
#pragma omp simd reduction(+ : value, squares)
      for (Index row = rows.begin; row < rows.begin + part; ++row) {
        const auto term = [&](Index i) { return values[row + i * part] * column[row + i * part]; };
        const auto square = [&](Index i) { return weights[row + i * part] * square_of(column[row + i * part]); };
        value += (term(0) + term(1)) + (term(2) + term(3));
        squares += (square(0) + square(1)) + (square(2) + square(3));
      }
      sum = {value, squares};
      rows.begin += 4 * part;
    }
    for (Index row = rows.begin; row < rows.end; ++row) sum += x[row] * Wide(column[row]);
    return sum;
  }

  static Range without_diagonal(const Multiplicand& matrix, Range rows, Index col) {
    return Mask{matrix.matrix.mask.part, true}.rows_in({rows, {col, col + 1}});
  }
  static const T* column_of(const Multiplicand& matrix, Index col) {
    return reinterpret_cast<const T*>(matrix.matrix.at(0, col));
  }

  // y += x * matrix, but for a triangle's diagonal
  void add_dots(const Vector& x, const Multiplicand& matrix, Vector& y) {
    in_tiles(matrix.stored.cols, matrix.stored.rows, 1, [&](Range cols, Range rows) {
      for (Index col = cols.begin; col < cols.end; ++col)
        y.add(col, dot(x, column_of(matrix, col), without_diagonal(matrix, rows, col)));
    });
  }

  // y += x * op(matrix), likewise
  void add_columns(const Vector& x, const Multiplicand& matrix, Op op, Vector& y) {
    Wide* const values = y.values.data();
    double* const squares = y.squares.data();
    in_tiles(matrix.stored.rows, matrix.stored.cols, 256, [&](Range all_rows, Range cols) {
      for (Index col = cols.begin; col < cols.end; ++col) {
        const Range rows = without_diagonal(matrix, all_rows, col);
        const Sum weight = x[col];
        const T* const column = column_of(matrix, col);
#pragma omp simd
        for (Index row = rows.begin; row < rows.end; ++row) {
          values[row] += weight.value * Wide(op == Op::adjoint ? conjugate(column[row]) : column[row]);
          squares[row] += weight.squares * square_of(Wide(column[row]));
        }
      }
    });
  }

  ForEach for_each_;
};

}  // namespace liftblas
