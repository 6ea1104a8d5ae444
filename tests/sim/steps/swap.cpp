#include "tests/sim/netlib.hpp"

namespace liftblas::sim {

template <>
liftblas_step_outcome simulate(Type type, const steps::Swap& step) {
  return with_type(type, [&]<class T>(T) -> liftblas_step_outcome {
    const Matrix<T> a(step.a);
    const bool swaps_rows = step.side == Side::left;
    a.each([&](int row, int col, T& value) {
      const Index line = swaps_rows ? row : col, partner = static_cast<Index*>(step.partners)[line];
      if (line < partner && partner < (swaps_rows ? a.rows : a.cols))
        std::swap(value, swaps_rows ? a(partner, col) : a(row, partner));
    });
    return {};
  });
}

}  // namespace liftblas::sim
