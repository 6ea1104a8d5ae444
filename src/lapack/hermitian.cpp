#include "lapack/hermitian.hpp"

#include "lapack/convention.hpp"
#include "lapack/factors.hpp"
#include "lapack/pencil.hpp"
#include "lapack/sparsity.hpp"
#include "system/shield.hpp"

namespace liftblas::lapack {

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
  if (at.range != 0) tolerance_ = call.real(at.values - 2);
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

std::optional<Reason> HermitianEigenproblem::objection() const {
  return at_.b == 0 ? std::nullopt : objection_to_cholesky(type_, b_);
}

Effort HermitianEigenproblem::effort() const {
  // How many values lie in an interval is not known yet, and few is the safe guess.
  return effort_for(!wants_vectors() || range_ == 'V' ? 0 : real(indices_.size()));
}

std::optional<Effort> HermitianEigenproblem::effort_with(bool vectors) const {
  return effort_for(vectors ? real(order()) : 0);
}

Effort HermitianEigenproblem::effort_for(double vectors) const {
  const double n = real(order()), cube = n * n * n;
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
           {&Kernel::reflection, 2 * cube, n},
           {&Kernel::product, (matrices - 1) * 7 * cube, (matrices - 1) * 5 * n},
           checking(n, n)},
          matrices * n * n / 2,
          n * vectors + (matrices - 1) * n * n / 2,
          (3 + 3 * matrices) * n * n};
}

Range HermitianEigenproblem::selection(const Eigenpairs& pairs) const {
  if (range_ != 'V') return indices_;
  const auto count_up_to = [&](double limit) {
    // Whether a value within rounding of a bound counts is for the CPU to say.
    const auto is_at_limit = [&](Number value) { return std::abs(value.real() - limit) <= pairs.error; };
    if (std::ranges::any_of(pairs.values, is_at_limit)) throw Declined{Reason::singular};
    return std::ranges::count_if(pairs.values, [&](Number value) { return value.real() <= limit; });
  };
  return {count_up_to(lowest_), count_up_to(highest_)};
}

void HermitianEigenproblem::run(Solver& solver) const {
  if (wants_vectors() && at_.z == 0) solver.keep(a_);
  if (at_.b != 0) solver.keep(b_);
  const EigenvalueNeeds needs{indices_, tolerance_, is_tridiagonal(solver, a_)};
  const Term a = hermitian(solver.upload(a_), a_.mask.part);
  verify_transfer(solver, a_, a.matrix);
  std::optional<Pencil> pencil;
  if (at_.b != 0) pencil.emplace(solver, problem_, a, b_);
  if (at_.z != 0 && range_ != 'V') solver.expect_output(first_vectors(indices_.size()));

  const Eigenpairs pairs = find_accurate_eigenpairs(solver, pencil ? pencil->reduced() : a, needs);
  if (pencil) pencil->transform_back(pairs.vectors);
  solver.scale(Side::right, orienting_factors(solver, pairs.vectors), pairs.vectors);
  require_accuracy(pencil ? pencil->is_solved_by(pairs)
                          : error_of(solver, pairs.decomposition(), sketch_of(solver, a)).has_value());

  const Range chosen = selection(pairs);
  if (wants_vectors())
    commit_verified(solver, first_vectors(chosen.size()), pairs.vectors.block({{0, order()}, chosen}));
  if (pencil) commit_verified(solver, b_, pencil->factor());
  deliver_values(solver, std::span(pairs.values).subspan(chosen.begin, chosen.size()));
}

void HermitianEigenproblem::stand_in_for_gpu(const Arguments& call, FunctionRef<void()> cpu_lapack) const {
  cpu_lapack();
  if (!wants_vectors() || !call.has_succeeded()) return;
  const QuietArithmetic arithmetic;
  orient_columns(type_, first_vectors(at_.range == 0 ? order() : call.integer(at_.values - 1)));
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

}  // namespace liftblas::lapack
