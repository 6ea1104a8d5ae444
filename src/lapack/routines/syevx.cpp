#include "lapack/hermitian.hpp"

namespace liftblas::lapack {
namespace {

// JOBZ, RANGE, UPLO, N, A, LDA, VL, VU, IL, IU, ABSTOL, M, W, Z, LDZ, WORK, LWORK, [RWORK], IWORK, IFAIL, INFO
class Syevx final : public HermitianEigenproblem {
 public:
  explicit Syevx(const Arguments& call)
      : HermitianEigenproblem(
            call, Method::bisection,
            {.job = 1, .range = 2, .uplo = 3, .a = 5, .values = 13, .z = 14, .work = 16, .failures = 19}) {
    require_workspaces(call, {(is_real() ? 8 : 2) * std::max<Index>(order(), 1)});
  }
};

}  // namespace

constinit const RoutineMaker syevx = maker<Syevx>;

}  // namespace liftblas::lapack
