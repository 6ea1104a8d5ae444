#include "tests/sim/netlib.hpp"

extern "C" FortranRoutine sormqr_, dormqr_, cunmqr_, zunmqr_;

namespace liftblas::sim {

template <>
liftblas_step_outcome simulate(Type type, const steps::Ormqr& step) {
  return with_type(type, [&]<class T>(T) -> liftblas_step_outcome {
    const Matrix<T> a(step.a), c(step.c);
    Work<T> work(step.side == Side::left ? c.cols : c.rows);
    const Op op = step.op == Op::adjoint && !is_complex_v<T> ? Op::transpose : step.op;
    return {netlib<T>({sormqr_, dormqr_, cunmqr_, zunmqr_}, step.side, op, c.rows, c.cols, a.cols, a.data, a.ld,
                      step.tau, c.data, c.ld, work.data(), work.length)};
  });
}

}  // namespace liftblas::sim
