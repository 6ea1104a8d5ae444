#include "blas/verify/quick_check.hpp"

#include <atomic>
#include <cmath>
#include <random>

#include "blas/verify/vector_product.hpp"

namespace liftblas {
namespace {

// The tolerance, in units of roundoff. An error's root mean square is below one.
constexpr double deviations = 5;

template <class T>
class QuickCheck {
 public:
  QuickCheck(const Relation& relation, const Precision& precision, ForEach for_each)
      : relation_(relation), for_each_(for_each) {
    const auto root = [](Index length) { return std::sqrt(static_cast<double>(length)); };
    const double own_roundoff = 0x1p-53 * root(relation.result.rows());
    tolerance_ = deviations * (precision.input_roundoff + own_roundoff +
                               precision.roundoff * (2 + root(relation.terms.front().left.cols())));
  }

  // An error of low rank slips through about as often as the tolerance says, so a wide one takes a second vector.
  bool run() { return passes(random_vector()) && (tolerance_ < 1e-4 || passes(random_vector())); }

 private:
  using Wide = typename VectorProduct<T>::Wide;
  using Sum = typename VectorProduct<T>::Sum;
  using Vector = typename VectorProduct<T>::Vector;

  bool passes(const Vector& probe) {
    const Multiplicand& result = relation_.result;
    Vector claimed(result.cols());
    claimed.add(product_.times(probe, result), relation_.scale);
    Vector wanted(result.cols());
    if (relation_.beta != zero) wanted.add(product_.times(probe, relation_.old), relation_.beta);
    const Uplo part = result.matrix.mask.part;
    for (const Term& term : relation_.terms) {
      wanted.add(part == Uplo::full ? product_.times(product_.times(probe, term.left), term.right)
                                    : times_triangle(probe, term, part),
                 term.alpha);
    }
    Vector diagonal(result.cols());
    product_.add_diagonal(probe, result, diagonal);

    for (Index col = 0; col < result.cols(); ++col) {
      const double allowed = square_of(tolerance_) * (claimed[col].squares + wanted[col].squares);
      const Wide difference = claimed[col].value - wanted[col].value;
      // Squares that have overflowed or vanished prove nothing.
      if (!std::isnormal(allowed) && difference != Wide{}) return false;
      if (!(square_of(difference) <= allowed)) return false;
      // The diagonal of a Gram matrix dwarfs the rest of its column, and a long column dwarfs each element.
      const Index others = result.matrix.mask.rows_in({{0, probe.size()}, {col, col + 1}}).size() - 1;
      const double beside = claimed[col].squares - (diagonal[col] * from_scalar<Wide>(relation_.scale)).squares;
      if (2 * allowed * static_cast<double>(others) > std::max(beside, wanted[col].squares)) return false;
    }
    return true;
  }

  [[nodiscard]] Vector random_vector() const {
    static std::atomic<std::uint32_t> count{0};
    // Small seeds that follow each other would begin alike.
    std::minstd_rand random(++count * 0x9E37'79B9U);
    Vector vector(relation_.result.rows());
    for (Index i = 0; i < vector.size(); ++i) {
      // Away from zero, so that every row counts.
      const double draw = std::uniform_real_distribution<double>(-1, 1)(random);
      vector.add(i, Sum{1, 1} * (draw + (draw < 0 ? -1 : 1)));
    }
    return vector;
  }

  // x * (a triangle of left * right). Each column sees one more row of `left` than the one before. Each share of the
  // result takes a strip of the terms at a time, through a stretch of the columns.
  Vector times_triangle(const Vector& x, const Term& term, Uplo part) {
    constexpr Index stretch = 4096;
    constexpr Index narrow = 16;  // so that either way through a matrix stays in the cache
    const Index order = x.size();
    const Index depth = term.left.cols();
    const Index strip = narrow * ceil_div(stretch, order);
    const Index count = std::min<Index>(ceil_div(depth, strip), 16);
    std::vector<Vector> shares(static_cast<std::size_t>(count), Vector(order));
    const auto add_stretch = [&](Range terms, Range steps, Sum* running, Vector& share) {
      for (Index step = steps.begin; step < steps.end; ++step) {
        const Index col = part == Uplo::upper ? step : order - 1 - step;
        Sum sum;
        for (Index i = 0; i < terms.size(); ++i) {
          running[i] += x[col] * Wide(term.left.element<T>(col, terms.begin + i));
          sum += running[i] * Wide(term.right.element<T>(terms.begin + i, col));
        }
        share.add(col, sum);
      }
    };
    std::vector<Sum> running;
    for (Index first = 0; first < depth; first += count * strip) {
      running.assign(static_cast<std::size_t>(std::min(count * strip, depth - first)), Sum{});
      for (Index step = 0; step < order; step += stretch) {
        for_each_(shares.size(), [&](std::size_t piece) {
          const Index begin = first + static_cast<Index>(piece) * strip;
          for (Index at = begin; at < std::min(begin + strip, depth); at += narrow) {
            add_stretch(Range{at, at + narrow}.before(depth), Range{step, step + stretch}.before(order),
                        &running[at - first], shares[piece]);
          }
        });
      }
    }
    for (std::size_t piece = 1; piece < shares.size(); ++piece) shares[0].add(shares[piece], one);
    return shares[0];
  }

  const Relation& relation_;
  ForEach for_each_;
  VectorProduct<T> product_{for_each_};
  double tolerance_;
};

}  // namespace

bool looks_right(Type type, const Relation& relation, const Precision& precision, ForEach for_each) {
  return with_type(type, [&]<class T>(T) { return QuickCheck<T>(relation, precision, for_each).run(); });
}

}  // namespace liftblas
