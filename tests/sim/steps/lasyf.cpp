#include <numeric>

#include "tests/sim/netlib.hpp"

namespace liftblas::sim {
namespace {

template <class T>
class IndefinitePanel {
 public:
  explicit IndefinitePanel(const steps::Lasyf& step)
      : op_(step.op),
        a_(step.a),
        panel_(step.panel),
        l_({step.l, a_.rows, panel_.cols, a_.rows}),
        w_({step.w, a_.rows, panel_.cols, a_.rows}),
        col_(*static_cast<Index*>(step.state)),
        pivots_(&col_ + 1),
        positions_(pivots_ + panel_.cols),
        rows_(positions_ + a_.rows) {
    std::iota(positions_, rows_, 0);
    std::copy(positions_, rows_, rows_);
  }

  void factor() {
    const auto alpha = static_cast<RealOf<T>>((1 + std::sqrt(17.0)) / 8);
    for (col_ = 0; col_ < a_.rows && col_ + 2 <= panel_.cols;) {
      const Index first = rows_[col_], second = update(col_, first);
      const auto diagonal = rough_magnitude(w_(first, col_)),
                 in_column = second == first ? 0 : rough_magnitude(w_(second, col_));
      std::fill_n(&w_(0, col_ + 1), a_.rows, T{});
      const auto in_row = diagonal < alpha * in_column ? rough_magnitude(w_(update(col_ + 1, second), col_ + 1)) : 0;
      if (in_row == 0 || diagonal >= alpha * in_column * (in_column / in_row)) {
        take(first, 1);
      } else if (rough_magnitude(w_(second, col_ + 1)) >= alpha * in_row) {
        std::copy_n(&w_(0, col_ + 1), a_.rows, &w_(0, col_));
        take(second, 1);
      } else {
        take(second, 2);
      }
    }
  }

 private:
  // Returns the row of the largest element beside the diagonal, if there is one.
  Index update(Index column, Index of) {
    Index largest = of;
    for (Index row = 0; row < a_.rows; ++row) {
      T element = a_(row, of);
      for (Index k = 0; k < col_; ++k) element -= l_(row, k) * flipped(op_, w_(of, k));
      w_(row, column) = positions_[row] < col_ ? T{} : row == of ? on_diagonal(op_, element) : element;
      if (row != of && rough_magnitude(w_(row, column)) > (largest == of ? 0 : rough_magnitude(w_(largest, column))))
        largest = row;
    }
    return largest;
  }

  void take(Index pivot, Index order) {
    const Index last = col_ + order - 1, from = positions_[pivot];
    std::fill_n(pivots_ + col_, order, order == 1 ? from + 1 : -from - 1);
    std::swap(positions_[pivot], positions_[rows_[last]]);
    std::swap(rows_[from], rows_[last]);
    const T d21 = w_(pivot, col_), d12 = flipped(op_, d21), p = w_(rows_[col_], col_) / d12, q = w_(pivot, last) / d21;
    for (Index row = 0; row < a_.rows; ++row) {
      const T x = w_(row, col_), y = w_(row, last);
      const std::array multipliers{order == 1 ? x / d21 : (q * x - y) / (p * q - T{1}) / d12,
                                   (p * y - x) / (p * q - T{1}) / d21};
      for (Index col = col_; col <= last; ++col) {
        l_(row, col) = positions_[row] > last ? multipliers[col - col_] : T{};
        if (positions_[row] >= col) panel_(positions_[row], col) = positions_[row] > last ? l_(row, col) : w_(row, col);
      }
    }
    col_ += order;
  }

  Op op_;
  Matrix<T> a_, panel_, l_, w_;
  Index& col_;
  Index *pivots_, *positions_, *rows_;
};

}  // namespace

template <>
liftblas_step_outcome simulate(Type type, const steps::Lasyf& step) {
  return with_type(type, [&]<class T>(T) -> liftblas_step_outcome {
    IndefinitePanel<T>(step).factor();
    return {};
  });
}

}  // namespace liftblas::sim
