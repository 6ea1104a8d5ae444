#include "lapack/reflectors.hpp"

namespace liftblas::lapack {
namespace {

// M, N, K, A, LDA, TAU, WORK, LWORK, INFO
class Orgqr final : public Routine {
 public:
  explicit Orgqr(const Arguments& call)
      : a_(call.matrix(4, call.integer(1), call.integer(2))),
        tau_(call.vector(6, call.integer(3))),
        workspace_(call.integer(8)) {}

  [[nodiscard]] bool is_valid() const override {
    return lapack::is_valid(a_) && 0 <= tau_.rows && tau_.rows <= a_.cols && a_.cols <= a_.rows &&
           workspace_ >= std::max<Index>(a_.cols, 1);
  }
  [[nodiscard]] bool has_work() const override { return a_.cols > 0; }

  [[nodiscard]] Effort effort() const override {
    const double m = real(a_.rows), n = real(a_.cols), k = real(tau_.rows);
    const Stage forming{&Kernel::reflection, k * (4 * m * n - 2 * (m + n) * k + 4 * k * k / 3), k};
    return {{forming}, {forming}, k * (m - k / 2), m * n, 1.3 * m * n};
  }

  void run(Solver& solver) const override {
    const HostBlock reflectors = a_.block({{0, a_.rows}, {0, tau_.rows}}).with(below_diagonal);
    const HostBlock before = solver.keep(reflectors);
    const QrFactors qr = upload_reflectors(solver, reflectors, tau_, a_.cols);
    solver.expect_output(a_.block({{0, a_.rows}, {tau_.rows, a_.cols}}));
    form_q(solver, qr);
    solver.commit(a_, qr.matrix);
    if (!solver.verifies()) return;
    Probe probe(solver);
    const Sampled x = probe.random(a_.cols);
    probe.require_equal(probe.times(a_, x), probe.reflect(before, solver.fetch_numbers(qr.tau), x.resized(a_.rows)));
  }

 private:
  HostBlock a_;
  HostBlock tau_;
  Index workspace_;
};

}  // namespace

constinit const RoutineMaker orgqr = maker<Orgqr>;

}  // namespace liftblas::lapack
