// gees and geesx, and gges for a pencil. The route and the form are the same with and without the vectors.
#include "lapack/schur_form.hpp"
#include "lapack/selection.hpp"

namespace liftblas::lapack {
namespace {

class Gees final : public Routine {
 public:
  using Routine::Routine;

  // Condition numbers need room that depends on how many values are selected.
  [[nodiscard]] bool is_valid() const override {
    const Index area = terms::squared(call[N]);
    return !has_condition_numbers() || (call[SORT] == 'S' && call[WORK] >= reserved() + area / 2 &&
                                        (!call.has(IWORK) || call[SENSE] == 'E' || call[IWORK] >= area / 4));
  }

  [[nodiscard]] Effort effort() const override {
    const double n = to_double(call[N]);
    return effort_of_general(n, call.has(B) ? reducing_pencil(call, 1.5) : Stage{&CostModel::schur, 11 * n * n * n, n},
                             true);
  }

  void run(Solver& solver) const override {
    GeneralProblem problem(solver, call);
    solver.expect_output(call.output(call.has(B) ? VR : VS));
    Eigensystem system = problem.solve();
    problem.polish(system);
    problem.require_right(system);
    std::vector<Number> alphas = system.values, betas;
    for (Index i = 0; call.has(B) && i < call[N]; ++i)
      alphas[i] *= betas.emplace_back(problem.beta_of(alphas[i])).real();
    std::vector<char> is_selected = call[SORT] == 'S' ? ask_select(solver, call, alphas, betas) : std::vector<char>();
    sort_eigensystem(solver, system, is_selected);
    const SchurForm form = schur_form(solver, problem, system);
    solver.deliver_integer(SDIM, std::ranges::count(is_selected, 1));
    if (call.has(B)) {
      // The form has other betas, and SELECT may go by more than the ratio.
      std::ranges::sort(is_selected, std::greater());
      if (call[SORT] == 'S' && ask_select(solver, call, form.alphas, form.betas) != is_selected)
        throw Declined{Reason::singular};
      commit_verified(solver, call.output(B), form.t);
      commit_verified(solver, call.output(VL), form.q);
      solver.deliver_numbers(BETA, form.betas);
    }
    commit_verified(solver, call.output(A), form.s);
    commit_verified(solver, call.output(call.has(B) ? VR : VS), form.z);
    solver.deliver_eigenvalues(call.has(B) ? ALPHA : W, call.has(B) ? ALPHAI : WI, form.alphas);
  }

  // The condition numbers are the CPU's trsen's, which finds the form sorted already.
  void finish(const CpuLapack& cpu_lapack) const override {
    if (!has_condition_numbers() || !cpu_lapack) return;
    const Index size = call.size_of(Element::integer), selected = call.stored_integer(SDIM);
    for (Index i = 0; i < call[N]; ++i) {
      const Index truth = i < selected ? 1 : 0;
      std::memcpy(static_cast<std::byte*>(call.address(BWORK)) + i * size, &truth, static_cast<std::size_t>(size));
    }
    char no_vectors = 'N';
    Index ld = call[A], unit = 1, length = call[WORK] - reserved(), integers = call[IWORK];
    const auto at = [&](Name name) { return call.has(name) ? call.address(name) : nullptr; };
    void* const work = static_cast<std::byte*>(at(WORK)) + reserved() * element_size(call.type);
    const std::initializer_list<void*> in_real{at(SENSE),  &no_vectors, at(BWORK), at(N),     at(A),     &ld,
                                               at(VS),     &unit,       at(W),     at(WORK),  at(SDIM),  at(RCONDE),
                                               at(RCONDV), work,        &length,   at(IWORK), &integers, at(INFO)},
        in_complex{at(SENSE), &no_vectors, at(BWORK),  at(N),      at(A), &ld,     at(VS),  &unit,
                   at(W),     at(SDIM),    at(RCONDE), at(RCONDV), work,  &length, at(INFO)};
    (*cpu_lapack)(Symbol{row_of("trsen"), call.type}.name(), is_complex(call.type) ? in_complex : in_real);
  }

 private:
  // Of WORK, for trsen's imaginary parts.
  [[nodiscard]] Index reserved() const { return is_complex(call.type) ? 0 : call[N]; }
  [[nodiscard]] bool has_condition_numbers() const { return call.has(SENSE) && call[SENSE] != 'N'; }
};

}  // namespace

template <>
void make_routine<row_of("gees")>(const Arguments& call, UseRoutine use) {
  use(Gees(call));
}

template <>
void make_routine<row_of("geesx")>(const Arguments& call, UseRoutine use) {
  use(Gees(call));
}

template <>
void make_routine<row_of("gges")>(const Arguments& call, UseRoutine use) {
  use(Gees(call));
}

template <>
void make_routine<row_of("gges3")>(const Arguments& call, UseRoutine use) {
  use(Gees(call));
}

}  // namespace liftblas::lapack
