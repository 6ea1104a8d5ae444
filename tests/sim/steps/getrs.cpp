#include "tests/sim/netlib.hpp"

extern "C" FortranRoutine sgetrs_, dgetrs_, cgetrs_, zgetrs_;

namespace liftblas::sim {

template <>
liftblas_step_outcome simulate(Type type, const steps::Getrs& step) {
  return with_type(type, [&]<class T>(T) -> liftblas_step_outcome {
    const Matrix<T> a(step.a), b(step.b);
    std::vector<int> pivots(static_cast<Index*>(step.ipiv), static_cast<Index*>(step.ipiv) + a.rows);
    return {netlib<T>({sgetrs_, dgetrs_, cgetrs_, zgetrs_}, step.op, a.rows, b.cols, a.data, a.ld, pivots.data(),
                      b.data, b.ld)};
  });
}

}  // namespace liftblas::sim
