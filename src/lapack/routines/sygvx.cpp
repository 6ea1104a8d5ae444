#include "lapack/hermitian.hpp"

namespace liftblas::lapack {
namespace {

// ITYPE, JOBZ, RANGE, UPLO, N, A, LDA, B, LDB, VL, VU, IL, IU, ABSTOL, M, W, Z, LDZ, WORK, LWORK, [RWORK], IWORK,
// IFAIL, INFO
class Sygvx final : public HermitianEigenproblem {
 public:
  explicit Sygvx(const Arguments& call)
      : HermitianEigenproblem(
            call, Method::bisection,
            {.job = 2, .range = 3, .uplo = 4, .a = 6, .b = 8, .values = 16, .z = 17, .work = 19, .failures = 22}) {
    require_workspaces(call, {(is_real() ? 8 : 2) * std::max<Index>(order(), 1)});
  }
};

}  // namespace

constinit const RoutineMaker sygvx = maker<Sygvx>;

}  // namespace liftblas::lapack
