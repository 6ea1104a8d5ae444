#include "verify/quick_check.hpp"

#include <algorithm>
#include <cmath>
#include <random>

namespace liftblas {
namespace {

// Below this many elements a piece is not worth another thread.
constexpr Index least_piece = Index{1} << 16;
constexpr Index most_pieces = 256;

template <class Work>
[[gnu::target("avx2"), gnu::flatten]] void with_avx2(const Work& work, Range range) {
  work(range);
}

template <class T>
class QuickCheck {
 public:
  explicit QuickCheck(CopyPool& pool) : pool_(pool) {}

  bool run(const Relation& relation, double roundoff) {
    const Vector probe = random_vector(relation.result.rows());
    Vector difference(static_cast<std::size_t>(relation.result.cols()));
    add(difference, -from_scalar<Wide>(relation.scale), times(probe, relation.result));
    if (relation.beta != zero) add(difference, from_scalar<Wide>(relation.beta), times(probe, relation.old));
    const Uplo part = relation.result.matrix.mask.part;
    for (const Term& term : relation.terms) {
      add(difference, from_scalar<Wide>(term.alpha),
          part == Uplo::full ? times(times(probe, term.left), term.right) : times_triangle(probe, term, part));
    }
    const auto depth = static_cast<double>(relation.terms.front().left.cols());
    for (Index col = 0; col < std::ssize(difference); ++col) {
      // Rounding errors average out over the rows, and a triangle's last column has one.
      const Range rows = relation.result.matrix.mask.rows_in({{0, std::ssize(probe)}, {col, col + 1}});
      const double tolerance = 8 * roundoff * (1 + std::sqrt(depth / static_cast<double>(rows.size())));
      const Sum& sum = difference[col];
      if (!std::isfinite(sum.size) || !(size_of(sum.value) <= tolerance * sum.size)) return false;
    }
    return true;
  }

 private:
  using Wide = std::conditional_t<is_complex_v<T>, std::complex<double>, double>;

  // A sum, and the sum of its terms' magnitudes.
  struct Sum {
    Wide value{};
    double size = 0;

    void add(Wide term) {
      value += term;
      size += size_of(term);
    }
    void add(const Sum& other) {
      value += other.value;
      size += other.size;
    }
  };

  // Values apart from sizes, so that loops over them vectorise.
  struct Columns {
    explicit Columns(Index length) : values(static_cast<std::size_t>(length)), sizes(values.size()) {}
    std::vector<Wide> values;
    std::vector<double> sizes;
  };
  using Vector = std::vector<Sum>;

  static double size_of(double value) { return std::abs(value); }
  static double size_of(std::complex<double> value) { return std::abs(value.real()) + std::abs(value.imag()); }

  static Vector random_vector(Index length) {
    std::minstd_rand random(static_cast<std::uint_fast32_t>(now() * 1e6));
    Vector vector(static_cast<std::size_t>(length));
    for (Sum& element : vector) {
      // Away from zero, so that every row counts.
      const double draw = std::uniform_real_distribution<double>(-1, 1)(random);
      element.value = draw + (draw < 0 ? -1 : 1);
    }
    return vector;
  }

  static void add(Vector& total, Wide factor, const Vector& part) {
    for (std::size_t i = 0; i < total.size(); ++i)
      total[i].add(Sum{factor * part[i].value, size_of(factor) * part[i].size});
  }

  // Calls `work` with each piece of [0, length), where an index costs `elements`.
  template <class Work>
  void in_pieces(Index length, Index elements, Index least_length, const Work& work) {
    const Index step = std::max({ceil_div(length, most_pieces), ceil_div(least_piece, elements), least_length});
    pool_.for_each(static_cast<std::size_t>(ceil_div(length, step)), [&](std::size_t piece) {
      const Index begin = static_cast<Index>(piece) * step;
      const Range range{begin, std::min(begin + step, length)};
      __builtin_cpu_supports("avx2") ? with_avx2(work, range) : work(range);
    });
  }

  static Sum dot(const Wide* x, const T* column, Range rows) {
    if constexpr (is_complex_v<T>) {
      Sum sum;
      for (Index row = rows.begin; row < rows.end; ++row) sum.add(x[row] * Wide(column[row]));
      return sum;
    } else {
      // Reading several places at once is what gets a core near the memory's speed.
      const Index part = rows.size() / 4;
      double value = 0;
      double size = 0;
#pragma omp simd reduction(+ : value, size)
      for (Index row = rows.begin; row < rows.begin + part; ++row) {
        const auto term = [&](Index quarter) { return x[row + quarter * part] * column[row + quarter * part]; };
        value += (term(0) + term(1)) + (term(2) + term(3));
        size += (std::abs(term(0)) + std::abs(term(1))) + (std::abs(term(2)) + std::abs(term(3)));
      }
      Sum sum{value, size};
      for (Index row = rows.begin + 4 * part; row < rows.end; ++row) sum.add(x[row] * column[row]);
      return sum;
    }
  }

  static Mask without_diagonal(const Factor& factor) { return {factor.matrix.mask.part, true}; }
  static const T* column_of(const Factor& factor, Index col) {
    return reinterpret_cast<const T*>(factor.matrix.at(0, col));
  }

  // y += x * matrix, but for a triangle's diagonal
  void add_dots(const std::vector<Wide>& x, const Factor& factor, Vector& y) {
    in_pieces(factor.stored.cols, factor.stored.rows, 1, [&](Range cols) {
      for (Index col = cols.begin; col < cols.end; ++col) {
        const Range rows = without_diagonal(factor).rows_in({{0, factor.stored.rows}, {col, col + 1}});
        y[col].add(dot(x.data(), column_of(factor, col), rows));
      }
    });
  }

  // y += x * op(matrix), likewise
  void add_columns(const std::vector<Wide>& x, const Factor& factor, Op op, Vector& y) {
    Columns sums(factor.stored.rows);
    Wide* const values = sums.values.data();
    double* const sizes = sums.sizes.data();
    in_pieces(factor.stored.rows, factor.stored.cols, 256, [&](Range all_rows) {
      for (Index col = 0; col < factor.stored.cols; ++col) {
        const Range rows = without_diagonal(factor).rows_in({all_rows, {col, col + 1}});
        const Wide weight = op == Op::adjoint ? conjugate(x[col]) : x[col];
        const T* const column = column_of(factor, col);
#pragma omp simd
        for (Index row = rows.begin; row < rows.end; ++row) {
          const Wide term = weight * Wide(column[row]);
          values[row] += term;
          sizes[row] += size_of(term);
        }
      }
    });
    for (std::size_t i = 0; i < y.size(); ++i)
      y[i].add(Sum{op == Op::adjoint ? conjugate(values[i]) : values[i], sizes[i]});
  }

  static Wide element(const Factor& factor, Index row, Index col) {
    const Wide value = factor.op == Op::none ? factor.at<T>(row, col) : factor.at<T>(col, row);
    return factor.op == Op::adjoint ? conjugate(value) : value;
  }

  Vector times(const Vector& vector, const Factor& factor) {
    std::vector<Wide> x(vector.size());
    std::ranges::transform(vector, x.begin(), &Sum::value);
    Vector y(static_cast<std::size_t>(factor.cols()));
    if (factor.op == Op::none) add_dots(x, factor, y);
    if (const Op op = factor.op != Op::none ? factor.op : factor.mirror; op != Op::none) add_columns(x, factor, op, y);
    if (factor.matrix.mask.part == Uplo::full) return y;
    for (Index i = 0; i < factor.cols(); ++i)
      y[i].add(factor.has_unit_diagonal() ? x[i] : x[i] * element(factor, i, i));
    return y;
  }

  // x * (a triangle of left * right). Each column sees one more row of `left` than the one before.
  Vector times_triangle(const Vector& x, const Term& term, Uplo part) {
    constexpr Index strip = 16;
    const auto order = static_cast<Index>(x.size());
    const Index depth = term.left.cols();
    const Index pieces = std::min<Index>(ceil_div(depth, strip), 16);
    std::vector<Vector> shares(static_cast<std::size_t>(pieces), Vector(x.size()));
    pool_.for_each(shares.size(), [&](std::size_t piece) {
      for (Index begin = static_cast<Index>(piece) * strip; begin < depth; begin += pieces * strip) {
        std::array<Wide, strip> running{};
        for (Index step = 0; step < order; ++step) {
          const Index col = part == Uplo::upper ? step : order - 1 - step;
          Sum sum;
          for (Index i = 0; i < std::min(strip, depth - begin); ++i) {
            running[i] += x[col].value * element(term.left, col, begin + i);
            sum.add(running[i] * element(term.right, begin + i, col));
          }
          shares[piece][col].add(sum);
        }
      }
    });
    for (std::size_t piece = 1; piece < shares.size(); ++piece) add(shares[0], 1, shares[piece]);
    return shares[0];
  }

  CopyPool& pool_;
};

}  // namespace

bool looks_right(Type type, const Relation& relation, double roundoff, CopyPool& pool) {
  return with_type(type, [&]<class T>(T) { return QuickCheck<T>(pool).run(relation, roundoff); });
}

}  // namespace liftblas
