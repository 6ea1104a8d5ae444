#include "lapack/hermitian.hpp"

#include "lapack/factors.hpp"
#include "lapack/invariants.hpp"

namespace liftblas::lapack {
namespace {

constexpr Index largest_checked_hermitian = 8192;

// With B = L L^H, the triangle that is L, or its adjoint.
Triangle lower_factor(const DeviceMatrix& factor, Uplo uplo, Op op) {
  return {factor, uplo, (uplo == Uplo::lower) == (op == Op::none) ? Op::none : Op::adjoint};
}

}  // namespace

HermitianEigenproblem::HermitianEigenproblem(const Arguments& call, Method method, Positions at)
    : type_(call.symbol.type),
      method_(method),
      at_(at),
      job_(call.letter(at.job)),
      range_(at.range == 0 ? 'A' : call.letter(at.range)),
      problem_(at.b == 0 ? 1 : call.integer(1)) {
  const Index n = call.integer(at.uplo + 1);
  a_ = call.matrix(at.a, n, n, hermitian_mask(call.letter(at.uplo), type_));
  b_ = at.b == 0 ? a_ : call.matrix(at.b, n, n, a_.mask);
  z_ = at.z == 0 ? a_.with({}) : call.matrix(at.z, wants_vectors() ? n : 0, n);
  indices_ = {0, n};
  // VL, VU, IL, IU, ABSTOL and M come before the values. R leaves garbage in those that RANGE does not ask for.
  if (range_ == 'V') {
    lowest_ = call.real(at.values - 6);
    highest_ = call.real(at.values - 5);
  } else if (range_ == 'I') {
    indices_ = {call.integer(at.values - 4) - 1, call.integer(at.values - 3)};
  }
}

void HermitianEigenproblem::require_workspaces(const Arguments& call, std::array<Index, 3> least) {
  int position = at_.work + 1;
  for (const Index length : least) {
    if (length == 0) continue;
    has_workspaces_ &= call.integer(position) >= std::max<Index>(length, 1);
    position += 2;
  }
}

void HermitianEigenproblem::require_workspaces_to_divide(const Arguments& call) {
  const Index n = std::clamp<Index>(order(), 1, INT32_MAX / 2);
  using Lengths = std::array<Index, 3>;
  const Lengths for_vectors = is_real() ? Lengths{1 + 6 * n + 2 * n * n, 0, 3 + 5 * n}
                                        : Lengths{2 * n + n * n, 1 + 5 * n + 2 * n * n, 3 + 5 * n};
  require_workspaces(call, wants_vectors() ? for_vectors : is_real() ? Lengths{2 * n + 1, 0, 1} : Lengths{n + 1, n, 1});
}

bool HermitianEigenproblem::has_valid_range() const {
  if (range_ == 'V') return lowest_ < highest_;
  return range_ == 'A' || (range_ == 'I' && indices_.begin >= 0 && !indices_.empty() && indices_.end <= order());
}

bool HermitianEigenproblem::is_valid() const {
  return is_one_of(job_, "NV") && is_one_of(a_.mask.part, "UL") && problem_ >= 1 && problem_ <= 3 &&
         has_valid_range() && lapack::is_valid(a_) && lapack::is_valid(b_) && lapack::is_valid(z_) && has_workspaces_;
}

bool HermitianEigenproblem::is_trusted() const { return order() <= largest_checked_hermitian; }

std::optional<Reason> HermitianEigenproblem::objection() const {
  return at_.b == 0 ? std::nullopt : objection_to_cholesky(type_, b_);
}

Effort HermitianEigenproblem::effort() const {
  const double n = real(order()), cube = n * n * n;
  // How many values lie in an interval is not known yet, and few is the safe guess.
  const double vectors = !wants_vectors() || range_ == 'V' ? 0 : real(indices_.size());
  const double matrices = at_.b == 0 ? 1 : 2;
  const Stage reduction{&Kernel::tridiagonal, 4 * cube / 3, n};
  const Stage to_plain{&Kernel::cholesky, (matrices - 1) * (4 * cube / 3 + n * n * vectors), (matrices - 1) * n};
  // On a tridiagonal matrix the QR iteration takes about 6 n^3 for vectors, and all methods some 30 n^2 for values.
  const bool iterates = method_ == Method::qr_iteration || (method_ == Method::bisection && vectors == n);
  const Stage of_vectors =
      iterates ? Stage{&Kernel::rotations, 6 * n * n * vectors, n} : Stage{&Kernel::dividing, 30 * n * vectors, n};
  return {{reduction,
           {&Kernel::values, 30 * n * n, n},
           of_vectors,
           {&Kernel::reflection, 2 * n * n * vectors, n},
           to_plain},
          {reduction,
           {&Kernel::reflection, 2 * n * n * vectors, std::min(n, vectors)},
           {&Kernel::product, (matrices - 1) * 5 * cube, (matrices - 1) * 5 * n}},
          matrices * n * n / 2,
          n * vectors + (matrices - 1) * n * n / 2,
          (3 + 2 * matrices) * n * n};
}

Range HermitianEigenproblem::selection(std::span<const Number> values) const {
  if (range_ != 'V') return indices_;
  const auto count_up_to = [&](double limit) {
    return std::ranges::count_if(values, [&](Number value) { return value.real() <= limit; });
  };
  return {count_up_to(lowest_), count_up_to(highest_)};
}

// inverse(L) A inverse(L^H) for the first problem type, and L^H A L for the others.
DeviceMatrix HermitianEigenproblem::reduce(Solver& solver, const DeviceMatrix& a, const DeviceMatrix& factor) const {
  const Uplo uplo = a_.mask.part;
  const DeviceMatrix plain = solver.mirrored(a, uplo);
  if (problem_ == 1) {
    solver.solve(Side::left, lower_factor(factor, uplo, Op::none), plain);
    solver.solve(Side::right, lower_factor(factor, uplo, Op::adjoint), plain);
  } else {
    solver.multiply(Side::left, lower_factor(factor, uplo, Op::adjoint), plain);
    solver.multiply(Side::right, lower_factor(factor, uplo, Op::none), plain);
  }
  solver.require_tame(plain);
  return plain;
}

void HermitianEigenproblem::run(Solver& solver) const {
  const Uplo uplo = a_.mask.part;
  const bool is_generalised = at_.b != 0;
  const HostBlock a_before = wants_vectors() && at_.z == 0 ? solver.keep(a_) : a_;
  const HostBlock b_before = is_generalised ? solver.keep(b_) : b_;
  DeviceMatrix matrix = solver.upload(a_);
  DeviceMatrix factor;
  if (is_generalised) {
    factor = solver.upload(b_);
    factor_cholesky(solver, uplo, factor);
    matrix = reduce(solver, matrix, factor);
  }
  if (wants_vectors() && at_.z != 0 && range_ != 'V')
    solver.expect_output(z_.block({{0, order()}, {0, indices_.size()}}));

  const DeviceMatrix values_on_card = solver.scratch(order(), 1, solver.real_size());
  solver.step_to_succeed({.kind = LIFTBLAS_STEP_SYEVD,
                          .uplo = is_generalised ? 'L' : static_cast<char>(uplo),
                          .job = job_,
                          .a = for_step(matrix),
                          .vector = values_on_card.data()});
  const std::vector<Number> all_values = solver.fetch_numbers(values_on_card);
  const Range chosen = selection(all_values);
  const std::span values = std::span(all_values).subspan(chosen.begin, chosen.size());

  const HostBlock z = z_.block({{0, z_.rows}, {0, chosen.size()}});
  if (wants_vectors()) {
    const DeviceMatrix vectors = matrix.block({{0, order()}, chosen});
    if (is_generalised && problem_ < 3) solver.solve(Side::left, lower_factor(factor, uplo, Op::adjoint), vectors);
    if (is_generalised && problem_ == 3) solver.multiply(Side::left, lower_factor(factor, uplo, Op::none), vectors);
    solver.commit(z, vectors);
  }
  if (is_generalised) solver.commit(b_, factor);
  deliver_values(solver, values);
  if (!solver.verifies()) return;

  Probe probe(solver);
  if (is_generalised) {
    const Sampled x = probe.random(order());
    probe.require_equal(cholesky_times(probe, b_, x), probe.hermitian_times(b_before, x));
  } else {
    require_same_squares(probe, all_values, probe.hermitian_times(a_before, ones(order())));
  }
  if (wants_vectors() && !values.empty()) check_vectors(probe, a_before, z, values);
}

void HermitianEigenproblem::deliver_values(Solver& solver, std::span<const Number> values) const {
  solver.deliver_reals(at_.values, values);
  if (at_.range != 0) solver.deliver_integer(at_.values - 1, std::ssize(values));
  if (!wants_vectors()) return;
  if (at_.failures != 0) solver.deliver_integers(at_.failures + (is_real() ? 0 : 1), std::vector<Index>(values.size()));
  // LAPACK sets ISUPPZ only for the whole spectrum. That each vector lies between its first and last row is true.
  if (at_.support == 0 || range_ == 'V' || std::ssize(values) != order()) return;
  std::vector<Index> support(2 * values.size(), 1);
  for (std::size_t end = 1; end < support.size(); end += 2) support[end] = order();
  solver.deliver_integers(at_.support, support);
}

void HermitianEigenproblem::check_vectors(Probe& probe, const HostBlock& a, const HostBlock& z,
                                          std::span<const Number> values) const {
  const Sampled x = probe.random(z.cols);
  const Sampled mixed = probe.times(z, x);
  const Sampled stretched = probe.times(z, x.scaled(values));
  const auto times_a = [&](const Sampled& y) { return probe.hermitian_times(a, y); };
  const auto times_b = [&](const Sampled& y) { return cholesky_times(probe, b_, y); };
  if (at_.b == 0) {
    probe.require_equal(times_a(mixed), stretched);
    return probe.require_orthonormal_columns(z);
  }
  // The reduction loses as much as B is ill-conditioned, so these are judged as the plain problem is: by what Z makes
  // of the matrices. For the last type only the residual can be had without a solve.
  if (problem_ == 3) return probe.require_equal(times_b(times_a(mixed)), stretched);
  probe.require_equal(probe.times(z, times_b(mixed), Op::adjoint), x);
  const Sampled image = problem_ == 1 ? times_a(mixed) : times_b(times_a(times_b(mixed)));
  probe.require_equal(probe.times(z, image, Op::adjoint), x.scaled(values));
}

}  // namespace liftblas::lapack
