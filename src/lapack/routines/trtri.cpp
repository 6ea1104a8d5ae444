#include "lapack/factors.hpp"

namespace liftblas::lapack {
namespace {

// UPLO, DIAG, N, A, LDA, INFO
class Trtri final : public Routine {
 public:
  explicit Trtri(const Arguments& call)
      : diag_(static_cast<Diag>(call.letter(2))),
        a_(call.matrix(4, call.integer(3), call.integer(3), {static_cast<Uplo>(call.letter(1)), diag_ == Diag::unit})) {
  }

  [[nodiscard]] bool is_valid() const override {
    return is_one_of(a_.mask.part, "UL") && is_one_of(diag_, "NU") && lapack::is_valid(a_);
  }
  [[nodiscard]] bool has_work() const override { return a_.rows > 0; }

  [[nodiscard]] Effort effort() const override {
    const double n = real(a_.rows);
    return {{{{&Kernel::inversion, n * n * n / 3, n}}}, {solving(n, n)}, n * n / 2, n * n / 2, 2 * n * n};
  }

  // The card's own trtri takes four times as long as a solve of the whole square.
  void run(Solver& solver) const override {
    const HostBlock before = solver.keep(a_);
    const DeviceMatrix a = solver.upload(a_);
    if (diag_ == Diag::non_unit) solver.require_regular(a);
    const DeviceMatrix inverse = solver.identity(a_.rows, a_.rows);
    solver.solve(Side::left, {a, a_.mask.part, Op::none, diag_}, inverse);
    solver.commit(a_, inverse);
    if (!solver.verifies()) return;
    Probe probe(solver);
    const Sampled x = probe.random(a_.cols);
    probe.require_equal(probe.times(before, probe.times(a_, x)), x);
  }

 private:
  Diag diag_;
  HostBlock a_;
};

}  // namespace

constinit const RoutineMaker trtri = maker<Trtri>;

}  // namespace liftblas::lapack
