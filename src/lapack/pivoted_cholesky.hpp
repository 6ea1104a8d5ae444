// Cholesky with complete pivoting on the card, panel by panel, with LAPACK's choice among ties.
#pragma once

#include "lapack/routine.hpp"

namespace liftblas::lapack {

class PivotedCholesky {
 public:
  static constexpr Index panel_width = 128;

  struct Pivot {
    Index step;
    double value;
    // What its diagonal element was at first, and the largest such among those that are left.
    double at_first;
    double largest_at_first;
  };
  using Test = FunctionRef<bool(const Pivot&)>;

  // `whole` has both triangles. It gets the factor in the lower one, and from the first pivot that fails the test on,
  // the Schur complement.
  PivotedCholesky(Solver& solver, const DeviceMatrix& whole, Test goes_on);

  [[nodiscard]] Index rank() const { return rank_; }
  // The row of the input at each position.
  [[nodiscard]] const std::vector<Index>& order() const { return order_; }

 private:
  struct Panel {
    DeviceMatrix columns;
    std::vector<Number> pivots;
    std::vector<Index> sources;  // the row at each position
  };

  [[nodiscard]] Panel factor_panel(const DeviceMatrix& rest, Index width) const;
  [[nodiscard]] Index count_passing(const Panel& panel, Test goes_on) const;
  // False if it has met the rank.
  bool add_panel(Test goes_on);

  Solver& solver_;
  DeviceMatrix a_;
  std::vector<Number> diagonal_;
  std::vector<Index> order_;
  Index rank_ = 0;
};

// Its stage on the card.
Stage factoring_with_pivots(double order, double pivots);

}  // namespace liftblas::lapack
