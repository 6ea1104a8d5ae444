#include "lapack/hermitian.hpp"

namespace liftblas::lapack {
namespace {

// JOBZ, RANGE, UPLO, N, A, LDA, VL, VU, IL, IU, ABSTOL, M, W, Z, LDZ, ISUPPZ, WORK, LWORK, [RWORK, LRWORK], IWORK,
// LIWORK, INFO
class Syevr final : public HermitianEigenproblem {
 public:
  explicit Syevr(const Arguments& call)
      : HermitianEigenproblem(
            call, Method::representations,
            {.job = 1, .range = 2, .uplo = 3, .a = 5, .values = 13, .z = 14, .work = 17, .support = 16}) {
    const Index n = std::max<Index>(order(), 1);
    require_workspaces(call, {(is_real() ? 26 : 2) * n, is_real() ? 0 : 24 * n, 10 * n});
  }
};

}  // namespace

constinit const RoutineMaker syevr = maker<Syevr>;

}  // namespace liftblas::lapack
