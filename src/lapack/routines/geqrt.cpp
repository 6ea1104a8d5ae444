#include "lapack/reflectors.hpp"

namespace liftblas::lapack {
namespace {

// Identities side by side.
DeviceMatrix identities(Solver& solver, Index order, Index cols) {
  const DeviceMatrix strip = solver.identity(order, cols);
  for (Index done = order; done < cols; done *= 2) {
    const Range next = Range{done, cols}.before(2 * done);
    solver.copy(strip.top_left(order, next.size()), strip.block({{0, order}, next}));
  }
  return strip;
}

class Geqrt final : public Routine {
 public:
  using Routine::Routine;

  [[nodiscard]] bool is_valid() const override { return 1 <= t_.rows && (t_.rows <= t_.cols || t_.cols == 0); }

  [[nodiscard]] Effort effort() const override {
    // Each block's launches take as long as so many steps of a product.
    constexpr double steps_a_block = 300;
    const double m = to_double(a_.rows), area = m * to_double(a_.cols), strip = to_double(t_.rows) * to_double(t_.cols);
    const Stage qr = factoring_qr(m, to_double(a_.cols));
    const Stage blocks{&CostModel::product, 2 * m * strip, steps_a_block * to_double(t_.cols) / to_double(t_.rows)};
    return {{qr}, {qr, blocks}, 1.1 * area + 2 * strip};
  }

  void run(Solver& solver) const override {
    const QrFactors qr = factor_qr(solver, solver.upload(a_));
    const std::vector<Number> tau = solver.fetch_numbers(qr.tau);
    const DeviceMatrix t = block_factors(solver, qr.matrix, tau);
    solver.commit(a_, qr.matrix);
    for_each_block([&](Range block, const Rect& in_t) { solver.commit(triangle_of(block), t.block(in_t)); });
    if (!solver.verifies()) return;
    Probe probe(solver);
    const Sampled x = probe.random(a_.cols);
    probe.require_equal(qr_times(probe, a_, tau, x), probe.times(solver.before(A), x));
    for_each_block([&](Range block, const Rect& /*in_t*/) {
      const HostBlock v = a_.block({{block.begin, a_.rows}, block}).with(below_diagonal);
      const Sampled y = probe.random(v.rows);
      probe.require_equal(y.minus(probe.times(v, probe.times(triangle_of(block), probe.times(v, y, Op::adjoint)))),
                          probe.reflect(v, std::span(tau).subspan(block.begin, block.size()), y));
    });
  }

 private:
  void for_each_block(FunctionRef<void(Range, const Rect&)> use) const {
    liftblas::for_each_block(t_.cols, t_.rows, false, [&](Range block) { use(block, {{0, block.size()}, block}); });
  }

  [[nodiscard]] HostBlock triangle_of(Range block) const {
    return t_.block({{0, block.size()}, block}).with({Uplo::upper});
  }

  // With D = diag(tau), and G what V^H V has above its diagonal, each block solves T (I + G D) = D. As a triangular
  // solve that recurrence stays on the card, however large the blocks are.
  DeviceMatrix block_factors(Solver& solver, const DeviceMatrix& factors, std::span<const Number> tau) const {
    const DeviceMatrix t = identities(solver, t_.rows, t_.cols), gram = solver.copy_of(t);
    for_each_block([&](Range block, const Rect& in_t) {
      const DeviceMatrix top = factors.block({block, block}), rest = factors.block({{block.end, a_.rows}, block});
      for (const Op op : {Op::none, Op::adjoint})
        solver.multiply(Side::left, {top, Uplo::lower, op, Diag::unit}, gram.block(in_t));
      solver.multiply(Op::adjoint, rest, Op::none, rest, gram.block(in_t), one, one);
    });
    for (const DeviceMatrix& strip : {gram, t}) solver.scale(Side::right, tau, strip);
    for_each_block([&](Range /*block*/, const Rect& in_t) {
      solver.solve(Side::right, {gram.block(in_t), Uplo::upper, Op::none, Diag::unit}, t.block(in_t));
    });
    return t;
  }

  HostBlock a_ = call.output(A), t_ = call.output(T);
};

}  // namespace

template <>
void make_routine<row_of("geqrt")>(const Arguments& call, UseRoutine use) {
  use(Geqrt(call));
}

}  // namespace liftblas::lapack
