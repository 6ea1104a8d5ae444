// Cholesky with complete pivoting. Beyond the rank it leaves the Schur complement.
#include "lapack/own_call.hpp"
#include "lapack/pivoted_cholesky.hpp"

namespace liftblas::lapack {
namespace {

class Pstrf final : public Routine {
 public:
  using Routine::Routine;

  [[nodiscard]] bool is_valid() const override { return !std::isnan(call.real(TOL)); }

  [[nodiscard]] Effort effort() const override {
    // Finding a pivot takes the CPU this many sweeps of a column.
    constexpr double sweeps_a_pivot = 64;
    const double n = to_double(call[N]);
    return {{Stage{&CostModel::cholesky, n * n * n / 3, n}, {&CostModel::guarded_sweep, sweeps_a_pivot * n * n, n}},
            {factoring_with_pivots(n, n)},
            n * (n + 2 * PivotedCholesky::panel_width)};
  }

  void run(Solver& solver) const override {
    if (seems_of_low_rank(solver)) throw Declined{Reason::cpu_faster};
    const DeviceMatrix a = solver.upload(A);
    solver.step(steps::Mirror{a_.mask.part, a});
    const PivotedCholesky factors = factor(solver, a);
    solver.step(steps::Mirror{Uplo::lower, a});
    solver.commit(A, a);
    solver.deliver_integers(JPVT, counted_from_one(factors.order()));
    solver.deliver_integer(RANK, factors.rank());
    solver.deliver_integer(INFO, factors.rank() < a.rows ? 1 : 0);
    if (solver.verifies()) verify(solver, factors);
  }

 private:
  [[nodiscard]] PivotedCholesky factor(Solver& solver, const DeviceMatrix& a) const {
    double stop = call.real(TOL);
    const auto goes_on = [&](const PivotedCholesky::Pivot& pivot) {
      if (pivot.step == 0 && stop < 0) stop = to_double(a.rows) * solver.epsilon() * pivot.value;
      // LAPACK takes any positive first pivot.
      if (pivot.step == 0 && pivot.value <= std::max(stop, 0.0)) throw Declined{Reason::singular};
      // Where rounding could decide the rank, that is for the CPU to say.
      const double size = pivot.value <= stop ? pivot.largest_at_first : pivot.at_first;
      if (!(std::abs(pivot.value - stop) > 2 * std::sqrt(to_double(pivot.step + 16)) * solver.epsilon() * size))
        throw Declined{Reason::singular};
      return pivot.value > stop;
    };
    return {solver, a, goes_on};
  }

  // The CPU is done with a low rank before the matrix has crossed the bus. No submatrix has a higher one.
  bool seems_of_low_rank(Solver& solver) const {
    constexpr Index order = 160, least_rank = 128;
    const Index stride = a_.rows / order;
    if (stride < 2) return false;
    Arguments shape(call.symbol(), std::array{order}, std::string{call.letter(UPLO)});
    shape.values[TOL] = call[TOL];
    const OwnCall sample(shape, call.is_ilp64());
    const HostBlock part = sample.arguments().input(A);
    solver.run().for_each(4, [&](std::size_t piece) {
      for (auto col = static_cast<Index>(piece); col < order; col += 4) {
        const Range rows = part.mask.rows_in({{0, order}, {col, col + 1}});
        for (Index row = rows.begin; row < rows.end; ++row)
          std::memcpy(part.at(row, col), a_.at(row * stride, col * stride), static_cast<std::size_t>(a_.element_size));
      }
    });
    return solver.run_on_cpu(sample.arguments()) && sample.arguments().stored_integer(RANK) < least_rank;
  }

  // P^T A P is L L^H plus the Schur complement.
  void verify(Solver& solver, const PivotedCholesky& factors) const {
    Probe probe(solver);
    const bool is_lower = a_.mask.part == Uplo::lower;
    const Range all{0, a_.rows}, head{0, factors.rank()}, tail = all.from(head.end);
    const auto part_of = [&](const Sampled& vector, Range positions) {
      return vector.permuted(std::span(factors.order()).subspan(positions.begin, positions.size()));
    };
    const HostBlock columns = a_.block(is_lower ? Rect{all, head} : Rect{head, all});
    const Sampled x = probe.random(a_.rows),
                  inner = probe.times(columns, part_of(x, all), is_lower ? Op::adjoint : Op::none);
    Sampled rest = tail.empty() ? Sampled() : probe.hermitian_times(a_.block({tail, tail}), part_of(x, tail));
    rest.values.insert(rest.values.begin(), head.size(), 0);
    rest.squares.insert(rest.squares.begin(), head.size(), 0);
    probe.require_equal(probe.times(columns, inner, is_lower ? Op::none : Op::adjoint),
                        part_of(probe.hermitian_times(solver.before(A), x), all).minus(rest));
  }

  HostBlock a_ = call.input(A);
};

}  // namespace

template <>
void make_routine<row_of("pstrf")>(const Arguments& call, UseRoutine use) {
  use(Pstrf(call));
}

}  // namespace liftblas::lapack
