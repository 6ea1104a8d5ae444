#include "lapack/factors.hpp"

namespace liftblas::lapack {
namespace {

// N, A, LDA, IPIV, WORK, LWORK, INFO
class Getri final : public Routine {
 public:
  explicit Getri(const Arguments& call)
      : a_(call.matrix(2, call.integer(1), call.integer(1))), workspace_(call.integer(6)) {}

  [[nodiscard]] bool is_valid() const override {
    return lapack::is_valid(a_) && workspace_ >= std::max<Index>(a_.rows, 1);
  }
  [[nodiscard]] bool has_work() const override { return a_.rows > 0; }

  [[nodiscard]] Effort effort() const override {
    const double n = real(a_.rows);
    return {{{{&Kernel::inversion, 4 * n * n * n / 3, n}}}, {solving(n, n), solving(n, n)}, n * n, n * n, 2 * n * n};
  }

  void run(Solver& solver) const override {
    const HostBlock before = solver.keep(a_);
    const LuFactors lu = upload_lu(solver, a_, 4);
    // By rows, as LAPACK does: it is inverse * A that is near the identity, however ill-conditioned A is.
    const DeviceMatrix transposed = solver.identity(a_.rows, a_.rows);
    solve_lu(solver, lu, Op::transpose, transposed);
    solver.copy(transposed, lu.matrix, Op::transpose);
    solver.commit(a_, lu.matrix);
    if (!solver.verifies()) return;
    Probe probe(solver);
    const Sampled x = probe.random(a_.cols);
    probe.require_equal(probe.times(a_, lu_times(probe, before, lu.pivots, x)), x);
  }

 private:
  HostBlock a_;
  Index workspace_;
};

}  // namespace

constinit const RoutineMaker getri = maker<Getri>;

}  // namespace liftblas::lapack
