// Least squares by pivoted QR. Below full rank the first rows of R are made triangular from the right, which is a QR
// factorisation of their adjoint, taken from the last row up.
#include "lapack/factors.hpp"
#include "lapack/pivoted_qr.hpp"

namespace liftblas::lapack {
namespace {

// Bischof's estimate of the largest or the least singular value of a triangle that grows column by column.
class GrowingEstimate {
 public:
  explicit GrowingEstimate(bool is_largest) : is_largest_(is_largest) {}

  // `column` ends on the diagonal.
  double add(std::span<const Number> column) {
    Number alpha;
    for (std::size_t i = 0; i < vector_.size(); ++i) alpha += product(std::conj(vector_[i]), column[i]);
    const double unit = std::max({value_, magnitude(alpha), magnitude(column.back())});
    if (vector_.empty() || unit == 0) {
      vector_.emplace_back(1);
      return value_ = unit;
    }
    // The best mix of the old vector and the new unit vector is an eigenvector of a Hermitian matrix of order 2.
    const Number gamma = column.back() / unit, coupling = 2.0 * product(alpha / unit, std::conj(gamma));
    const double old = square(value_ / unit) + square(alpha / unit), excess = old - square(gamma);
    const double root = std::sqrt(excess * excess + square(coupling)),
                 largest = std::sqrt((old + square(gamma) + root) / 2);
    std::array<Number, 2> mix = excess >= 0 ? std::array<Number, 2>{root == 0 ? 1 : excess + root, std::conj(coupling)}
                                            : std::array<Number, 2>{coupling, root - excess};
    if (!is_largest_) mix = {-std::conj(mix[1]), std::conj(mix[0])};
    const double length = magnitude({magnitude(mix[0]), magnitude(mix[1])});
    for (Number& element : vector_) element = product(element, mix[0] / length);
    vector_.push_back(mix[1] / length);
    return value_ = is_largest_ ? unit * largest : value_ * magnitude(gamma) / largest;
  }

 private:
  bool is_largest_;
  double value_ = 0;
  std::vector<Number> vector_;
};

class Gelsy final : public Routine {
 public:
  using Routine::Routine;

  [[nodiscard]] bool is_valid() const override { return !std::isnan(call.real(RCOND)); }

  [[nodiscard]] Effort effort() const override {
    const double m = to_double(a_.rows), n = to_double(a_.cols), columns = to_double(b_.cols);
    Effort effort = effort_of_pivoted_qr(m, n);
    effort.on_cpu[1] = effort.on_gpu[3] = reflecting(m, std::min(m, n), 1.5 * columns);
    effort.on_card += 3 * n * std::min(m, n) + to_double(whole(b_).area());
    return effort;
  }

  void run(Solver& solver) const override {
    const Index n = a_.cols;
    const DeviceMatrix b = solver.zeros(b_.rows, b_.cols), x = b.top_left(n, b.cols);
    solver.upload(call.input(B), b);
    const PivotedQr qr = factor_pivoted_qr(solver, solver.upload(A));
    const DeviceMatrix r = solver.upper_triangle_of(qr.matrix.top_left(qr.tau.rows, n));
    const Index rank = rank_of(solver, r);
    apply_q(solver, qr, Side::left, Op::adjoint, b.top_left(a_.rows, b.cols));
    std::vector<Number> of_z;
    if (rank < n) {
      of_z = solve_shortest(solver, r.top_left(rank, n), x);
    } else {
      solver.solve(Side::left, {r, Uplo::upper}, x);
    }
    solver.permute(Side::left, inverse_of(qr.order), x);
    solver.commit(a_.with(below_diagonal), qr.matrix);
    solver.commit(a_.block(whole(r)).with({Uplo::upper}), r);
    solver.commit(b_, b);
    solver.deliver_integer(RANK, rank);
    if (solver.verifies()) verify(solver, qr, rank, of_z);
  }

 private:
  // Where rounding could decide it, that is for the CPU to say.
  [[nodiscard]] Index rank_of(Solver& solver, const DeviceMatrix& r) const {
    constexpr Index band = 128;
    GrowingEstimate of_largest(true), of_least(false);
    std::vector<Number> columns;
    for (Index col = 0, height = 0; col < r.rows; ++col) {
      if (col % band == 0) {
        height = std::min(col + band, r.rows);
        columns = solver.fetch_numbers(r.block({{0, height}, {col, height}}));
      }
      const std::span column = std::span(columns).subspan(col % band * height, col + 1);
      const double least = of_least.add(column), limit = call.real(RCOND) * of_largest.add(column);
      const double noise = 8 * std::sqrt(to_double(a_.rows)) * solver.epsilon() *
                           rough_magnitude(std::ranges::max(column, {}, rough_magnitude));
      const bool is_noise = magnitude(column.back()) <= noise;
      if (col > 0 && (is_noise ? noise : least) < 0.98 * limit) return col;
      if (is_noise || (col > 0 && least < 1.02 * limit)) throw Declined{Reason::singular};
    }
    return r.rows;
  }

  // `rows` become T and the reflectors of Z, as tzrzf leaves them. Returns their taus, from the last row up.
  static std::vector<Number> solve_shortest(Solver& solver, const DeviceMatrix& rows, const DeviceMatrix& x) {
    const Range head{0, rows.rows}, tail{rows.rows, rows.cols};
    const DeviceMatrix turned = solver.copy_of(rows, Op::adjoint), triangle = turned.block({head, head}),
                       top = x.top_left(head.end, x.cols);
    const auto reverse = [&] {
      solver.reverse(Side::right, turned);
      solver.reverse(Side::left, triangle);
      solver.reverse(Side::left, top);
    };
    reverse();
    const QrFactors qr = factor_qr(solver, turned);
    solver.solve(Side::left, {triangle, Uplo::upper, Op::adjoint}, top);
    solver.clear(x.block({tail, {0, x.cols}}));
    apply_q(solver, qr, Side::left, Op::none, x);
    reverse();
    solver.copy(triangle, rows.block({head, head}), Op::adjoint);
    solver.copy(turned.block({tail, head}), rows.block({head, tail}), Op::transpose);
    return solver.fetch_numbers(qr.tau);
  }

  Sampled z_times(Probe& probe, Index rank, std::span<const Number> tau, Sampled x) const {
    probe.walk(std::ssize(tau), a_.cols, [&](Index step) {
      const Index row = rank - 1 - step;
      Number sum = x.values[row];
      for (Index col = rank; col < a_.cols; ++col)
        sum += product(std::conj(probe.element(a_, row, col)), x.values[col]);
      sum = product(sum, std::conj(tau[step]));
      x.values[row] -= sum;
      for (Index col = rank; col < a_.cols; ++col) x.values[col] -= product(sum, probe.element(a_, row, col));
    });
    if (!tau.empty()) x.spread_rounding();
    return x;
  }

  void verify(Solver& solver, const PivotedQr& qr, Index rank, std::span<const Number> of_z) const {
    const std::vector<Number> tau = solver.fetch_numbers(qr.tau);
    Probe probe(solver);
    const HostBlock triangle = a_.block({{0, rank}, {0, rank}}).with({Uplo::upper});
    const auto with_head = [&](Sampled all, const Sampled& head) {
      std::ranges::copy(head.values, all.values.begin());
      std::ranges::copy(head.squares, all.squares.begin());
      return all;
    };
    const Sampled x = probe.random(a_.cols), y = probe.random(b_.cols), ordered = x.permuted(qr.order);
    const Sampled image = with_head(probe.times(a_.with({Uplo::upper}), ordered),
                                    probe.times(triangle, z_times(probe, rank, of_z, ordered)));
    probe.require_equal(probe.reflect(a_, tau, image), probe.times(solver.before(A), x));

    const Sampled result = probe.times(b_, y), rotated = z_times(probe, rank, of_z, result.permuted(qr.order));
    probe.require_equal(rotated, rotated.resized(rank).resized(a_.cols));
    const Sampled given = probe.reflect(a_, tau, probe.times(solver.before(B), y), Op::adjoint);
    const Sampled rest = with_head(result.resized(a_.rows), given.resized(std::ssize(tau)));
    probe.require_equal(with_head(rest, probe.times(triangle, rotated)), given);
    if (of_z.empty()) verify_pivots(probe, solver, a_, qr.fixed_columns);
  }

  HostBlock a_ = call.output(A), b_ = call.output(B);
};

}  // namespace

template <>
void make_routine<row_of("gelsy")>(const Arguments& call, UseRoutine use) {
  use(Gelsy(call));
}

}  // namespace liftblas::lapack
