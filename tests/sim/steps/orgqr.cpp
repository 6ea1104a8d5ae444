#include "tests/sim/netlib.hpp"

extern "C" FortranRoutine sorgqr_, dorgqr_, cungqr_, zungqr_;

namespace liftblas::sim {

template <>
liftblas_step_outcome simulate(Type type, const steps::Orgqr& step) {
  return with_type(type, [&]<class T>(T) -> liftblas_step_outcome {
    const Matrix<T> a(step.a);
    Work<T> work(a.cols);
    return {netlib<T>({sorgqr_, dorgqr_, cungqr_, zungqr_}, a.rows, a.cols, static_cast<int>(step.reflectors), a.data,
                      a.ld, step.tau, work.data(), work.length)};
  });
}

}  // namespace liftblas::sim
