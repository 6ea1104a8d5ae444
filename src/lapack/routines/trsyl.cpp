// Sylvester's equation for two Schur forms. The card sees only A^H X + X B = C: the adjoint of a form, with its rows
// and columns in reverse, is a form again.
#include "lapack/routine.hpp"

namespace liftblas::lapack {
namespace {

// The kernel's sums are bound by the cache, so beyond this order products do the most.
constexpr Index largest_sylvester_block = 1024;

class TriangularForm {
 public:
  TriangularForm(Solver& solver, const DeviceMatrix& given, bool is_turned, double sign)
      : matrix(solver.copy_of(given, is_turned ? Op::adjoint : Op::none)), ends_block_(given.rows + 1) {
    if (sign < 0) solver.scale(sign, matrix);
    for (const Side side : {Side::left, Side::right}) {
      if (is_turned) solver.reverse(side, matrix);
    }
    const Bands bands = solver.fetch_bands(matrix);
    for (Index i = 0; i < matrix.rows; ++i) {
      if (is_complex(matrix.type) || bands.below[i] == 0.0) {
        values.push_back({bands.diagonal[i], 1});
        continue;
      }
      const double half = (bands.diagonal[i] - bands.diagonal[i + 1]).real() / 2, above = bands.above[i].real(),
                   below = bands.below[i].real(), imaginary = std::sqrt(-half * half - above * below);
      // It is no Schur form, and LAPACK will make of it what it does.
      if (!(imaginary > 0) || bands.below[i + 1] != 0.0) throw Declined{Reason::unfit_input};
      values.push_back({{bands.diagonal[i].real() - half, imaginary}, (std::abs(above) + std::abs(below)) / imaginary});
      ends_block_[++i] = true;
    }
  }

  [[nodiscard]] std::array<Range, 2> halves_of(Range rows) const {
    const Index middle = (rows.begin + rows.end) / 2, cut = ends_block_[middle] ? middle + 1 : middle;
    return {rows.before(cut), rows.from(cut)};
  }

  struct Value {
    Number number;  // of a pair, the upper one
    double skew;    // about its condition within its block
  };

  DeviceMatrix matrix;
  std::vector<Value> values;

 private:
  std::vector<bool> ends_block_;
};

void solve_sylvester(Solver& solver, const TriangularForm& a, const TriangularForm& b, const DeviceMatrix& c,
                     const Rect& part) {
  const auto [rows, cols] = part;
  if (std::max(rows.size(), cols.size()) <= largest_sylvester_block) {
    solver.step(steps::Trsyl{a.matrix.block({rows, rows}), b.matrix.block({cols, cols}), c.block(part)});
    return;
  }
  const bool cuts_rows = rows.size() >= cols.size();
  const auto [first, second] = cuts_rows ? a.halves_of(rows) : b.halves_of(cols);
  const Rect solved = cuts_rows ? Rect{first, cols} : Rect{rows, first},
             open = cuts_rows ? Rect{second, cols} : Rect{rows, second};
  solve_sylvester(solver, a, b, c, solved);
  cuts_rows
      ? solver.multiply(Op::adjoint, a.matrix.block({first, second}), Op::none, c.block(solved), c.block(open), {-1},
                        one)
      : solver.multiply(Op::none, c.block(solved), Op::none, b.matrix.block({first, second}), c.block(open), {-1}, one);
  solve_sylvester(solver, a, b, c, open);
}

class Trsyl final : public Routine {
 public:
  using Routine::Routine;

  [[nodiscard]] bool is_valid() const override { return std::abs(call[ISGN]) == 1; }

  [[nodiscard]] Effort effort() const override {
    // An antidiagonal takes the card as long as so many steps of a product.
    constexpr double steps_a_wave = 20;
    const double m = to_double(call[M]), n = to_double(call[N]), flops = m * n * (m + n);
    const double waves = m * to_double(ceil_div(call[N], largest_sylvester_block)) +
                         n * to_double(ceil_div(call[M], largest_sylvester_block));
    return {{{{&CostModel::rotations, flops, std::min(m, n)}}},
            {{{&CostModel::product, flops, steps_a_wave * waves}}},
            2 * (m * m + n * n) + m * n};
  }

  // Where LAPACK would perturb the equation or scale its solution, the call is the CPU's.
  void run(Solver& solver) const override {
    const DeviceMatrix given_a = solver.upload(A), given_b = solver.upload(B), c = solver.upload(C);
    const bool turns_rows = call[TRANS] == 'N', turns_cols = call[TRANSB] != 'N';
    const TriangularForm a(solver, given_a, turns_rows, 1), b(solver, given_b, turns_cols, to_double(call[ISGN]));
    const double rounding = 64 * solver.epsilon() * std::max(solver.largest_in(given_a), solver.largest_in(given_b));
    for (const auto& [of_a, skew] : a.values) {
      const auto cancels = [&, of_a = of_a, skew = skew](const TriangularForm::Value& of_b) {
        return rough_magnitude(std::conj(of_a) + of_b.number) <= rounding * skew * of_b.skew;
      };
      if (std::ranges::any_of(b.values, cancels)) throw Declined{Reason::singular};
    }
    const auto turn = [&] {
      if (turns_rows) solver.reverse(Side::left, c);
      if (turns_cols) solver.reverse(Side::right, c);
    };
    turn();
    solve_sylvester(solver, a, b, c, whole(c));
    turn();
    if (solver.longest_column(c) > solver.huge()) throw Declined{Reason::unfit_input};
    solver.commit(C, c);
    solver.deliver_numbers(SCALE, std::array{Number(1)});
    if (!solver.verifies()) return;
    Probe probe(solver);
    const Sampled x = probe.random(call[N]), of_a = form_times(probe, A, TRANS, probe.times(call.output(C), x));
    const Sampled of_b = probe.times(call.output(C), form_times(probe, B, TRANSB, x)),
                  given = probe.times(solver.before(C), x);
    call[ISGN] > 0 ? probe.require_equal(of_a, given.minus(of_b)) : probe.require_equal(of_a.minus(of_b), given);
  }

 private:
  Sampled form_times(Probe& probe, Name name, Name option, const Sampled& x) const {
    const HostBlock form = call.input(name);
    const Op op = call[option] == 'N' ? Op::none : Op::adjoint;
    Sampled y = probe.times(form.with({Uplo::upper}), x, op);
    probe.walk(is_complex(call.type) ? 0 : form.rows - 1, 1, [&](Index i) {
      y.add(op == Op::none ? i + 1 : i, probe.element(form, i + 1, i), x, op == Op::none ? i : i + 1);
    });
    return y;
  }
};

}  // namespace

template <>
void make_routine<row_of("trsyl")>(const Arguments& call, UseRoutine use) {
  use(Trsyl(call));
}

}  // namespace liftblas::lapack
