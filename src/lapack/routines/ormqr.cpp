#include "lapack/reflectors.hpp"

namespace liftblas::lapack {
namespace {

struct Ormqr final : Routine {
  using Routine::Routine;

  [[nodiscard]] bool is_valid() const override { return call[K] <= terms::order_of_q(call); }

  [[nodiscard]] Effort effort() const override {
    const double length = to_double(terms::order_of_q(call)), k = to_double(call[K]),
                 vectors = to_double(terms::vectors_for_q(call));
    const Stage applying = reflecting(length, k, vectors);
    return Effort{{applying}, {applying}, length * (1.2 * k + vectors)}.of_products();
  }

  void run(Solver& solver) const override {
    const Op op = call[TRANS] == 'N' ? Op::none : Op::adjoint;
    const DeviceMatrix c = solver.upload(C);
    const QrFactors qr = upload_reflectors(solver, call.input(A), call.input(TAU), call[K]);
    apply_q(solver, qr, static_cast<Side>(call[SIDE]), op, c);
    solver.commit(C, c);
    if (!solver.verifies()) return;
    Probe probe(solver);
    const std::vector<Number> tau = solver.fetch_numbers(qr.tau);
    // A product from the right is the adjoint of one from the left.
    const Op view = call[SIDE] == 'L' ? Op::none : Op::adjoint;
    const Sampled x = probe.random(terms::vectors_for_q(call)), given = probe.times(solver.before(C), x, view);
    probe.require_equal(probe.times(call.output(C), x, view),
                        probe.reflect(call.input(A), tau, given, op == view ? Op::none : Op::adjoint));
  }

  [[nodiscard]] std::optional<Index> run_in_parts(const Parts& parts) const override {
    apply_q(parts, call.input(A), call.input(TAU), static_cast<Side>(call[SIDE]),
            call[TRANS] == 'N' ? Op::none : Op::adjoint, call.output(C));
    return 0;
  }
};

}  // namespace

template <>
void make_routine<row_of("ormqr")>(const Arguments& call, UseRoutine use) {
  use(Ormqr(call));
}

}  // namespace liftblas::lapack
