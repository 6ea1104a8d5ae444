// The Hermitian eigenproblem, plain or generalised. LAPACK's seven drivers for it differ in their arguments, and in
// what they take on the CPU.
#include "lapack/convention.hpp"
#include "lapack/factors.hpp"
#include "lapack/pencil.hpp"
#include "lapack/sparsity.hpp"
#include "system/signal_block.hpp"

namespace liftblas::lapack {
namespace {

// Bisection gives way to the QR iteration where all vectors are wanted.
enum class Method : std::uint8_t { qr_iteration, divide_and_conquer, representations, bisection };

class Syev final : public Routine {
 public:
  Syev(const Arguments& call, Method method) : Routine(call), method_(method) {}

  [[nodiscard]] bool is_valid() const override {
    if (call.has(ITYPE) && (call[ITYPE] < 1 || call[ITYPE] > 3)) return false;
    if (call[RANGE] == 'V') return call.real(VL) < call.real(VU);
    return call[RANGE] != 'I' || (indices_.begin >= 0 && !indices_.empty() && indices_.end <= call[N]);
  }

  [[nodiscard]] std::optional<Reason> objection() const override {
    return call.has(B) ? objection_to_cholesky(call.type, call.input(B)) : std::nullopt;
  }

  [[nodiscard]] Effort effort() const override {
    // How many values lie in an interval is not known yet, and few is the safe guess.
    const double vectors = !wants_vectors() || call[RANGE] == 'V' ? 0 : to_double(indices_.size());
    const double n = to_double(call[N]), cube = n * n * n, matrices = call.has(B) ? 2 : 1;
    const Stage reduction{&CostModel::tridiagonal, 4 * cube / 3, n};
    const Stage to_plain{&CostModel::cholesky, (matrices - 1) * (4 * cube / 3 + n * n * vectors), (matrices - 1) * n};
    // On a tridiagonal matrix the QR iteration takes about 6 n^3 for vectors, and all methods some 30 n^2 for values.
    const bool iterates = method_ == Method::qr_iteration || (method_ == Method::bisection && vectors == n);
    const Stage of_vectors = iterates ? Stage{&CostModel::rotations, 6 * n * n * vectors, n}
                                      : Stage{&CostModel::dividing, 30 * n * vectors, n};
    return {{reduction,
             {&CostModel::values, 30 * n * n, n},
             of_vectors,
             {&CostModel::reflection, 2 * n * n * vectors, n},
             to_plain},
            {reduction,
             {&CostModel::reflection, 2 * cube, n},
             {&CostModel::product, (matrices - 1) * 7 * cube, (matrices - 1) * 5 * n},
             checking(n, n)},
            (3 + 3 * matrices) * n * n};
  }

  void run(Solver& solver) const override {
    const HostBlock triangle = call.input(A);
    const EigenvalueNeeds needs{indices_, call.real(ABSTOL), is_tridiagonal(solver, triangle)};
    const Term a = hermitian(solver.upload(A), triangle.mask.part);
    verify_transfer(solver, triangle, a.matrix);
    std::optional<Pencil> pencil;
    if (call.has(B)) pencil.emplace(solver, call[ITYPE], a, call.input(B));
    if (call.has(Z) && call[RANGE] != 'V') solver.expect_output(call.output(Z));

    const Eigenpairs pairs = find_accurate_eigenpairs(solver, pencil ? pencil->reduced() : a, needs);
    if (pencil) pencil->transform_back(pairs.vectors);
    solver.scale(Side::right, orienting_factors(solver, pairs.vectors), pairs.vectors);
    require_accuracy(pencil ? pencil->is_solved_by(pairs)
                            : error_of(solver, pairs.decomposition(), sketch_of(solver, a)).has_value());

    const Range chosen = selection(pairs);
    if (wants_vectors())
      commit_verified(solver, first_vectors(chosen.size()), pairs.vectors.block({{0, call[N]}, chosen}));
    if (pencil) commit_verified(solver, call.output(B), pencil->factor());
    deliver_values(solver, std::span(pairs.values).subspan(chosen.begin, chosen.size()));
  }

  void stand_in_for_gpu(FunctionRef<void()> cpu_lapack) const override {
    cpu_lapack();
    if (!wants_vectors() || !call.has_succeeded()) return;
    const QuietArithmetic arithmetic;
    orient_columns(call.type, first_vectors(call.has(M) ? call.stored_integer(M) : call[N]));
  }

 private:
  [[nodiscard]] bool wants_vectors() const { return call[JOBZ] == 'V'; }
  [[nodiscard]] HostBlock first_vectors(Index count) const {
    return call.output(call.has(Z) ? Z : A).block({{0, call[N]}, {0, count}});
  }

  [[nodiscard]] Range selection(const Eigenpairs& pairs) const {
    if (call[RANGE] != 'V') return indices_;
    const auto count_up_to = [&](double limit) {
      // Whether a value within rounding of a bound counts is for the CPU to say.
      const auto is_at_limit = [&](Number value) { return std::abs(value.real() - limit) <= pairs.error; };
      if (std::ranges::any_of(pairs.values, is_at_limit)) throw Declined{Reason::singular};
      return std::ranges::count_if(pairs.values, [&](Number value) { return value.real() <= limit; });
    };
    return {count_up_to(call.real(VL)), count_up_to(call.real(VU))};
  }

  void deliver_values(Solver& solver, std::span<const Number> values) const {
    solver.deliver_numbers(W, values);
    if (call.has(M)) solver.deliver_integer(M, std::ssize(values));
    if (!wants_vectors()) return;
    if (call.has(IFAIL)) solver.deliver_integers(IFAIL, std::vector<Index>(values.size()));
    // LAPACK sets ISUPPZ only for the whole spectrum. That each vector lies between its first and last row is true.
    if (!call.has(ISUPPZ) || call[RANGE] == 'V' || std::ssize(values) != call[N]) return;
    std::vector<Index> support(2 * values.size(), 1);
    for (std::size_t end = 1; end < support.size(); end += 2) support[end] = call[N];
    solver.deliver_integers(ISUPPZ, support);
  }

  Method method_;
  Range indices_ = call[RANGE] == 'I' ? Range{call[IL] - 1, call[IU]} : Range{0, call[N]};
};

}  // namespace

template <>
void make_routine<row_of("syev")>(const Arguments& call, UseRoutine use) {
  use(Syev(call, Method::qr_iteration));
}

template <>
void make_routine<row_of("syevd")>(const Arguments& call, UseRoutine use) {
  use(Syev(call, Method::divide_and_conquer));
}

template <>
void make_routine<row_of("syevr")>(const Arguments& call, UseRoutine use) {
  use(Syev(call, Method::representations));
}

template <>
void make_routine<row_of("syevx")>(const Arguments& call, UseRoutine use) {
  use(Syev(call, Method::bisection));
}

template <>
void make_routine<row_of("sygv")>(const Arguments& call, UseRoutine use) {
  use(Syev(call, Method::qr_iteration));
}

template <>
void make_routine<row_of("sygvd")>(const Arguments& call, UseRoutine use) {
  use(Syev(call, Method::divide_and_conquer));
}

template <>
void make_routine<row_of("sygvx")>(const Arguments& call, UseRoutine use) {
  use(Syev(call, Method::bisection));
}

}  // namespace liftblas::lapack
