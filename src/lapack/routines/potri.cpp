#include "lapack/factors.hpp"

namespace liftblas::lapack {
namespace {

// UPLO, N, A, LDA, INFO
class Potri final : public Routine {
 public:
  explicit Potri(const Arguments& call)
      : a_(call.matrix(3, call.integer(2), call.integer(2), {static_cast<Uplo>(call.letter(1))})) {}

  [[nodiscard]] bool is_valid() const override { return is_one_of(a_.mask.part, "UL") && lapack::is_valid(a_); }
  [[nodiscard]] bool has_work() const override { return a_.rows > 0; }

  [[nodiscard]] Effort effort() const override {
    const double n = real(a_.rows);
    return {{{{&Kernel::inversion, 2 * n * n * n / 3, n}}},
            {solving(n, n), solving(n, n)},
            n * n / 2,
            n * n / 2,
            2 * n * n};
  }

  // The card's own potri takes twice as long as a solve and a product of the whole square.
  void run(Solver& solver) const override {
    const HostBlock before = solver.keep(a_);
    const Uplo uplo = a_.mask.part;
    const DeviceMatrix factor = solver.upload(a_);
    solver.require_regular(factor);
    const DeviceMatrix inverse_factor = solver.identity(a_.rows, a_.rows);
    // From the other side, the result's residual would grow with the factor's condition.
    solver.solve(uplo == Uplo::lower ? Side::right : Side::left, {factor, uplo}, inverse_factor);
    solver.copy(inverse_factor, factor);
    solver.multiply(uplo == Uplo::lower ? Side::left : Side::right, {inverse_factor, uplo, Op::adjoint}, factor);
    solver.commit(a_.with(hermitian_mask(static_cast<char>(uplo), solver.type())), factor);
    if (!solver.verifies()) return;
    Probe probe(solver);
    const Sampled x = probe.random(a_.cols);
    probe.require_equal(cholesky_times(probe, before, probe.hermitian_times(a_, x)), x);
  }

 private:
  HostBlock a_;
};

}  // namespace

constinit const RoutineMaker potri = maker<Potri>;

}  // namespace liftblas::lapack
