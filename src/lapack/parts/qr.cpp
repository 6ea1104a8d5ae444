#include "gpu/script.hpp"
#include "lapack/parts/parts.hpp"
#include "system/signal_block.hpp"

namespace liftblas::lapack {
namespace {

// One panel's reflectors at a time, as I - V T V^H. The inverse of T is V^H V above its diagonal, and 1 / tau on it.
class ReflectorPanels {
 public:
  ReflectorPanels(const Parts& parts, const HostBlock& reflectors, const HostBlock& tau, Index vectors)
      : parts_(parts), reflectors_(reflectors.with({})), tau_(tau), width_(std::min<Index>(2048, tau.rows)) {
    while (width_ > least_panel_width && !parts.fits(1.3 * to_double(reflectors.rows * width_)))
      width_ = Parts::half_of(width_);
    most_vectors_ = std::min<Index>(vectors, 16 * width_);
    of_top_ = parts.allocate(width_ * width_);
    of_inverse_ = parts.allocate(width_ * width_);
    of_weights_ = parts.allocate(width_ * std::max(most_vectors_, width_));
  }

  template <class Use>
  void for_each(bool goes_backward, const Use& use) const {
    for_each_block(tau_.rows, width_, goes_backward, use);
  }

  void factor(Range cols) const {
    const HostBlock panel = reflectors_.block({{cols.begin, reflectors_.rows}, cols});
    parts_.call(row_of("geqrf"), panel.rows, panel.cols, panel, static_cast<void*>(tau_.at(cols.begin, 0)),
                static_cast<void*>(of_weights_.data()), width_ * width_);
  }

  void load(Range cols) {
    top_ = parts_.matrix_in(of_top_, {cols.size(), cols.size()});
    rest_ = reflectors_.block({{cols.end, reflectors_.rows}, cols});
    inverse_ = parts_.matrix_in(of_inverse_, top_).with({Uplo::upper});
    copy_referenced(reflectors_.block({cols, cols}).with({Uplo::lower, true}), top_, whole(top_));
    set_identity(top_.with({Uplo::upper}));
    parts_.add_gram(Op::adjoint, top_, inverse_, one, zero);
    parts_.add_gram(Op::adjoint, rest_, inverse_, one);
    const QuietArithmetic arithmetic;
    // For a tau of 0: it leaves that reflector nothing beside rounding, and its square is in range.
    const double large = is_single(parts_.type()) ? 0x1p50 : 0x1p200;
    for (Index i = 0; i < cols.size(); ++i) {
      const Number tau = parts_.element(tau_, cols.begin + i, 0);
      parts_.set_element(inverse_, i, i, tau == 0.0 ? large : quotient(1, tau));
    }
  }

  // `c` has the rows, or from the right the columns, that the panel reaches.
  void apply(Side side, Op op, const HostBlock& c) const {
    const Index vectors = side == Side::left ? c.cols : c.rows;
    const Range head{0, top_.rows}, tail{top_.rows, top_.rows + rest_.rows};
    for (Index first = 0; first < vectors; first += most_vectors_) {
      const Range own = Range{first, vectors}.before(first + most_vectors_);
      if (side == Side::left) {
        const HostBlock weights = parts_.matrix_in(of_weights_, {head.end, own.size()});
        parts_.multiply(Op::adjoint, top_, Op::none, c.block({head, own}), weights, one, zero);
        parts_.multiply(Op::adjoint, rest_, Op::none, c.block({tail, own}), weights, one, one);
        parts_.solve(side, inverse_, op, weights);
        parts_.multiply(Op::none, top_, Op::none, weights, c.block({head, own}), {-1}, one);
        parts_.multiply(Op::none, rest_, Op::none, weights, c.block({tail, own}), {-1}, one);
      } else {
        const HostBlock weights = parts_.matrix_in(of_weights_, {own.size(), head.end});
        parts_.multiply(Op::none, c.block({own, head}), Op::none, top_, weights, one, zero);
        parts_.multiply(Op::none, c.block({own, tail}), Op::none, rest_, weights, one, one);
        parts_.solve(side, inverse_, op, weights);
        parts_.multiply(Op::none, weights, Op::adjoint, top_, c.block({own, head}), {-1}, one);
        parts_.multiply(Op::none, weights, Op::adjoint, rest_, c.block({own, tail}), {-1}, one);
      }
    }
  }

  // The panel becomes its own first columns: the identity, plus V times the triangle -T V1^H.
  void expand(Range cols) const {
    const HostBlock triangle = parts_.matrix_in(of_weights_, top_), square = reflectors_.block({cols, cols});
    for (Index col = 0; col < top_.cols; ++col) {
      for (Index row = 0; row < top_.rows; ++row)
        parts_.set_element(triangle, row, col, std::conj(parts_.element(top_, col, row)));
    }
    parts_.solve(Side::left, inverse_, Op::none, triangle, {-1});
    parts_.multiply(Side::right, triangle.with({Uplo::upper}), Op::none, rest_);
    set_identity(square);
    parts_.multiply(Op::none, top_, Op::none, triangle, square, one, one);
  }

  void set_identity(const HostBlock& matrix) const {
    parts_.clear(matrix);
    for (Index i = 0; i < std::min(matrix.rows, matrix.cols); ++i) parts_.set_element(matrix, i, i, 1);
  }

  // Also applies the adjoint to `b`.
  void factor_all(const HostBlock& b = {}) {
    for_each(false, [&](Range cols) {
      const Range rows{cols.begin, reflectors_.rows};
      factor(cols);
      if (cols.end == reflectors_.cols && b.cols == 0) return;
      load(cols);
      apply(Side::left, Op::adjoint, reflectors_.block({rows, {cols.end, reflectors_.cols}}));
      if (b.cols > 0) apply(Side::left, Op::adjoint, b.block({rows, {0, b.cols}}));
    });
  }

 private:
  const Parts& parts_;
  HostBlock reflectors_;
  HostBlock tau_;
  Index width_;
  Index most_vectors_;
  HostBuffer of_top_, of_inverse_, of_weights_;
  HostBlock top_{}, rest_{}, inverse_{};
};

bool needs_scaling(Type type, const HostBlock& matrix) {
  const QuietArithmetic arithmetic;
  double largest = 0;
  with_type(type, [&]<class T>(T) {
    for (Index col = 0; col < matrix.cols; ++col) {
      const auto* const column = reinterpret_cast<const T*>(matrix.at(0, col));
      for (Index row = 0; row < matrix.rows; ++row) largest = std::max(largest, rough_magnitude(column[row]));
    }
  });
  return largest > Script::huge(type) || largest < 1 / Script::huge(type);
}

}  // namespace

void factor_qr(const Parts& parts, const HostBlock& a, const HostBlock& tau) {
  ReflectorPanels(parts, a, tau, a.cols).factor_all();
}

void apply_q(const Parts& parts, const HostBlock& reflectors, const HostBlock& tau, Side side, Op op,
             const HostBlock& c) {
  const bool is_left = side == Side::left;
  ReflectorPanels panels(parts, reflectors, tau, is_left ? c.cols : c.rows);
  panels.for_each(is_left == (op == Op::none), [&](Range cols) {
    panels.load(cols);
    panels.apply(side, op, c.block({{is_left ? cols.begin : 0, c.rows}, {is_left ? 0 : cols.begin, c.cols}}));
  });
}

void form_q(const Parts& parts, const HostBlock& a, const HostBlock& tau) {
  ReflectorPanels panels(parts, a, tau, a.cols);
  parts.clear(a.block({{0, tau.rows}, {tau.rows, a.cols}}));
  panels.set_identity(a.block({{tau.rows, a.rows}, {tau.rows, a.cols}}));
  panels.for_each(true, [&](Range cols) {
    panels.load(cols);
    panels.apply(Side::left, Op::none, a.block({{cols.begin, a.rows}, {cols.end, a.cols}}));
    panels.expand(cols);
    parts.clear(a.block({{0, cols.begin}, cols}));
  });
}

std::optional<Index> solve_least_squares(const Parts& parts, const HostBlock& a, const HostBlock& b) {
  if (needs_scaling(parts.type(), a) || needs_scaling(parts.type(), b)) return {};
  const HostBuffer tau = parts.allocate(a.cols);
  ReflectorPanels(parts, a, parts.matrix_in(tau, {a.cols, 1}), std::max(a.cols, b.cols)).factor_all(b);
  const Range head{0, a.cols};
  return solve_triangle(parts, a.block({head, head}).with({Uplo::upper}), Op::none, b.block({head, {0, b.cols}}));
}

}  // namespace liftblas::lapack
