#include "lapack/general_eigenproblem.hpp"

#include "lapack/invariants.hpp"

namespace liftblas::lapack {
namespace {

constexpr Index largest_checked_geev = 4096;

bool is_zero(const HostBlock& matrix, Type type, Index col, Range rows) {
  return with_type(type, [&]<class T>(T) {
    const auto* const column = reinterpret_cast<const T*>(matrix.at(0, col));
    return std::all_of(column + rows.begin, column + rows.end, [](T element) { return element == T{}; });
  });
}

// D x, where A V = V D. In a real type, a pair of conjugate values is a block of order 2.
Sampled times_values(std::span<const Number> values, bool is_real, const Sampled& x) {
  Sampled y = x.scaled(values);
  for (Index i = 0; is_real && i < x.size(); ++i) {
    const Index partner = std::clamp<Index>(i + (values[i].imag() > 0 ? 1 : -1), 0, x.size() - 1);
    y.values[i] = values[i].real() * x.values[i] + values[i].imag() * x.values[partner];
  }
  return y;
}

}  // namespace

GeneralEigenproblem::GeneralEigenproblem(const Arguments& call, int position_of_jobs, int position_of_a,
                                         int position_of_length)
    : type_(call.symbol.type),
      left_job_(call.letter(position_of_jobs)),
      right_job_(call.letter(position_of_jobs + 1)),
      position_of_values_(position_of_a + 2) {
  // The real routines have the values in two arguments.
  const int shift = is_complex(type_) ? 0 : 1;
  const Index n = call.integer(position_of_a - 1);
  a_ = call.matrix(position_of_a, n, n);
  left_ = call.matrix(position_of_values_ + 1 + shift, left_job_ == 'V' ? n : 0, n);
  right_ = call.matrix(position_of_values_ + 3 + shift, right_job_ == 'V' ? n : 0, n);
  workspace_ = call.integer(position_of_length + shift);
}

bool GeneralEigenproblem::is_valid() const {
  const Index least = a_.rows * (is_complex(type_) ? 2 : left_job_ == 'N' && right_job_ == 'N' ? 3 : 4);
  return is_one_of(left_job_, "NV") && is_one_of(right_job_, "NV") && lapack::is_valid(a_) && lapack::is_valid(left_) &&
         lapack::is_valid(right_) && workspace_ >= std::max<Index>(least, 1);
}

bool GeneralEigenproblem::is_trusted() const { return a_.rows <= largest_checked_geev; }

std::optional<Reason> GeneralEigenproblem::objection() const {
  if (left_job_ == 'V') return Reason::no_solver;
  // LAPACK reads the values of a triangular matrix off its diagonal.
  const Index n = a_.rows, middle = n / 2;
  const bool looks_upper = is_zero(a_, type_, 0, {1, n}) && is_zero(a_, type_, middle, {middle + 1, n});
  const bool looks_lower = is_zero(a_, type_, n - 1, {0, n - 1}) && is_zero(a_, type_, middle, {0, middle});
  return looks_upper || looks_lower ? std::optional(Reason::cpu_faster) : std::nullopt;
}

Effort GeneralEigenproblem::effort() const {
  const double n = real(a_.rows);
  const Stage schur{&Kernel::schur, (right_job_ == 'V' ? 18 : 11) * n * n * n, n};
  return {{schur}, {schur}, n * n, real(whole(right_).area()), 3 * n * n};
}

void GeneralEigenproblem::run(Solver& solver) const {
  const Index n = a_.rows;
  const bool is_real = !is_complex(type_);
  const DeviceMatrix a = solver.upload(a_);
  const DeviceMatrix values_on_card = solver.scratch(is_real ? 2 * n : n, 1);
  const DeviceMatrix vectors = solver.scratch(right_.rows, n);
  solver.expect_output(right_);
  solver.step_to_succeed({.kind = LIFTBLAS_STEP_GEEV,
                          .job = right_job_,
                          .a = for_step(a),
                          .b = for_step(vectors),
                          .vector = values_on_card.data()});
  std::vector<Number> values = solver.fetch_numbers(values_on_card);
  solver.commit(right_, vectors);
  solver.deliver_numbers(position_of_values_, std::span(values).first(n));
  if (is_real) solver.deliver_numbers(position_of_values_ + 1, std::span(values).subspan(n));
  if (!solver.verifies()) return;
  for (Index i = 0; is_real && i < n; ++i) values[i].imag(values[n + i].real());
  Probe probe(solver);
  check(probe, std::span(values).first(n));
}

void GeneralEigenproblem::check(Probe& probe, std::span<const Number> values) const {
  const Index n = a_.rows;
  // The values add up to the trace, to the rounding of the whole matrix.
  Sampled sum = Sampled{}.resized(1);
  for (const Number value : values) sum.values[0] += value;
  for (const double part : probe.times(a_, ones(n)).squares) sum.squares[0] += part;
  probe.require_equal(sum, probe.times({{a_.data, a_.ld + 1, a_.element_size}, {1, n}}, ones(n)));
  if (right_job_ != 'V') return;
  const Sampled x = probe.random(n);
  probe.require_equal(probe.times(a_, probe.times(right_, x)),
                      probe.times(right_, times_values(values, !is_complex(type_), x)));
  // A vector of zeros would satisfy that. Each has length 1, which a conjugate pair shares.
  double squares = 0;
  for (const Number value : values) squares += !is_complex(type_) && value.imag() != 0 ? 0.5 : 1;
  require_same_squares(probe, std::array{Number(std::sqrt(squares))}, probe.times(right_, ones(n)));
}

}  // namespace liftblas::lapack
