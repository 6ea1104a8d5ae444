#include "lapack/condition.hpp"
#include "lapack/indefinite.hpp"

namespace liftblas::lapack {
namespace {

struct Sycon final : Routine {
  using Routine::Routine;

  // LAPACK's versions differ on a norm that is not finite.
  [[nodiscard]] bool is_valid() const override { return std::isfinite(call.real(ANORM)) && call.real(ANORM) >= 0; }
  [[nodiscard]] bool has_work() const override { return call[N] > 0 && call.real(ANORM) != 0; }
  [[nodiscard]] Effort effort() const override {
    Effort effort = effort_of_indefinite(to_double(call[N]), false, 1);
    const Effort rounds = estimating(to_double(call[N]), 2);
    effort.on_cpu = rounds.on_cpu;
    effort.on_gpu[0] = rounds.on_gpu[0];
    return effort;
  }

  void run(Solver& solver) const override {
    IndefiniteFactors factors = IndefiniteFactors::as_given(solver, call);
    const DeviceMatrix column = solver.scratch(call[N], 1);
    // Like LAPACK, this takes even a complex symmetric matrix for its own adjoint.
    const auto solve = [&](const std::vector<Number>& b, bool /*is_adjoint*/) {
      solver.put_numbers(b, column);
      factors.solve(column);
      std::vector<Number> x = solver.fetch_numbers(column);
      require_no_overflow(solver, x);
      if (!solver.verifies()) return x;
      Probe probe(solver);
      probe.require_equal(factors.times(probe, call.input(A), Sampled::of(x)), Sampled::of(b));
      return x;
    };
    deliver_reciprocal_condition(solver, call.real(ANORM), estimate_one_norm(call.type, call[N], solve));
  }
};

}  // namespace

template <>
void make_routine<row_of("sycon")>(const Arguments& call, UseRoutine use) {
  use(Sycon(call));
}

template <>
void make_routine<row_of("hecon")>(const Arguments& call, UseRoutine use) {
  use(Sycon(call));
}

}  // namespace liftblas::lapack
