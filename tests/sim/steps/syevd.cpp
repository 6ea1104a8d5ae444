#include "tests/sim/netlib.hpp"

extern "C" FortranRoutine ssyevd_, dsyevd_, cheevd_, zheevd_, ssytd2_, dsytd2_, chetd2_, zhetd2_;

namespace liftblas::sim {

// cuSOLVER's reduction does not scale a column's squares.
template <>
liftblas_step_outcome simulate(Type type, const steps::Syevd& step) {
  return with_type(type, [&]<class T>(T) -> liftblas_step_outcome {
    using Real = RealOf<T>;
    const Matrix<T> a(step.a);
    Work<T> work(a.rows, 2 * a.rows * a.rows);
    std::vector<Real> beside(a.rows);
    netlib<T>({ssytd2_, dsytd2_, chetd2_, zhetd2_}, step.uplo, a.rows, a.packed().data(), a.rows, step.values,
              beside.data(), work.data());
    Work<int> integers(a.rows);
    const auto run = [&](auto... real_work) {
      return netlib<T>({ssyevd_, dsyevd_, cheevd_, zheevd_}, 'V', step.uplo, a.rows, a.data, a.ld, step.values,
                       work.data(), work.length, real_work..., integers.data(), integers.length);
    };
    const int info = is_complex_v<T> ? run(std::vector<Real>(work.size()).data(), work.length) : run();
    negate_even_columns(a);
    blur(std::span(static_cast<Real*>(step.values), a.rows));
    if (std::ranges::any_of(beside, [](Real norm) { return norm != 0 && !std::isnormal(norm * norm); })) skew(a);
    return {info};
  });
}

}  // namespace liftblas::sim
