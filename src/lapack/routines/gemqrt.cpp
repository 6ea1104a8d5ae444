#include "lapack/reflectors.hpp"

namespace liftblas::lapack {
namespace {

// Each block of reflectors is I - V T V^H. A product from the right is the adjoint of one from the left.
class Gemqrt final : public Routine {
 public:
  using Routine::Routine;

  [[nodiscard]] bool is_valid() const override {
    return call[K] <= terms::order_of_q(call) && 1 <= call[NB] && (call[NB] <= call[K] || call[K] == 0);
  }

  [[nodiscard]] Effort effort() const override {
    // Each block's upload and launches take as long as so many steps of a product.
    constexpr double steps_a_block = 150;
    const double length = to_double(v_.rows), k = to_double(v_.cols), vectors = to_double(terms::vectors_for_q(call));
    const double blocks = k / to_double(call[NB]), flops = 2 * k * (2 * length - k) * vectors;
    return {{{{&CostModel::reflection, flops, k}}},
            {{{&CostModel::product, flops + 256 * blocks * length * vectors, steps_a_block * blocks}}},
            length * (k + 2 * vectors) + to_double(call[NB]) * (k + vectors)};
  }

  void run(Solver& solver) const override {
    const DeviceMatrix given = solver.upload(C), v = solver.scratch(v_.rows, v_.cols),
                       t = solver.scratch(call[NB], v_.cols);
    solver.upload_however_small(v_, v);
    for_each_block([&](Range block) {
      solver.upload_however_small(triangle_of(block), t.block({{0, block.size()}, block}));
    });
    solver.set_identity(v.top_left(v.cols, v.cols), Uplo::upper);
    const DeviceMatrix c = view_ == Op::none ? given : solver.copy_of(given, Op::adjoint);
    for_each_block([&](Range block) {
      const Script::Temporaries temporaries(solver);
      const Range rows{block.begin, v.rows};
      const DeviceMatrix own = v.block({rows, block}), part = c.block({rows, {0, c.cols}}),
                         weights = solver.product({own, Op::adjoint}, part);
      solver.multiply(Side::left, {t.block({{0, block.size()}, block}), Uplo::upper, op_}, weights);
      solver.multiply(Op::none, own, Op::none, weights, part, {-1}, one);
    });
    if (view_ != Op::none) solver.copy(c, given, Op::adjoint);
    solver.commit(C, given);
    if (!solver.verifies()) return;
    Probe probe(solver);
    const Sampled x = probe.random(c.cols);
    Sampled y = probe.times(solver.before(C), x, view_);
    for_each_block([&](Range block) {
      const HostBlock own = v_.block({{block.begin, v_.rows}, block});
      const Sampled tail = y.permuted(std::span<const Index>(in_order(y.size())).subspan(block.begin));
      const Sampled change =
          probe.times(own, probe.times(triangle_of(block), probe.times(own, tail, Op::adjoint), op_));
      for (Index i = 0; i < change.size(); ++i) y.add(block.begin + i, -1, change, i);
    });
    probe.require_equal(probe.times(call.output(C), x, view_), y);
  }

 private:
  // In the order in which they are applied.
  void for_each_block(FunctionRef<void(Range)> use) const {
    liftblas::for_each_block(v_.cols, call[NB], op_ == Op::none, use);
  }

  // What lies below it is often left as it was allocated.
  [[nodiscard]] HostBlock triangle_of(Range block) const {
    return call.input(T).block({{0, block.size()}, block}).with({Uplo::upper});
  }

  HostBlock v_ = call.input(A);
  Op view_ = call[SIDE] == 'L' ? Op::none : Op::adjoint;
  Op op_ = (call[TRANS] == 'N') == (view_ == Op::none) ? Op::none : Op::adjoint;
};

}  // namespace

template <>
void make_routine<row_of("gemqrt")>(const Arguments& call, UseRoutine use) {
  use(Gemqrt(call));
}

}  // namespace liftblas::lapack
