// The values are in the order of the Schur form, which is the CPU's own where it stands in. So that all calls on one
// matrix agree, each finds and checks the form and both kinds of vectors, whatever it asks for.
#include "lapack/condition.hpp"
#include "lapack/convention.hpp"
#include "lapack/own_call.hpp"
#include "lapack/schur_form.hpp"

namespace liftblas::lapack {
namespace {

// The CPU's gebal says how, since the caller is told, and the card does it.
class Balancing {
 public:
  // It delivers ILO, IHI, SCALE and ABNRM.
  void apply(Solver& solver, const Arguments& call, const DeviceMatrix& a) {
    const Index n = a.rows;
    std::vector<Number> as_told(static_cast<std::size_t>(n), 1);
    Range active{0, n};
    double norm = 0;
    if (call[BALANC] == 'N') {
      norm = norm_of(solver, call.input(A), false);
    } else {
      // This refuses a NaN before gebal can.
      solver.require_safe_range(a);
      require_host_memory(n * n * a.element_size);
      const OwnCall gebal({{row_of("gebal"), call.type}, std::array{n}, std::string{call.letter(BALANC)}},
                          call.is_ilp64());
      const Arguments& own = gebal.arguments();
      constexpr Index band = 64;
      solver.run().for_each(static_cast<std::size_t>(ceil_div(n, band)), [&](std::size_t piece) {
        const Index first = static_cast<Index>(piece) * band;
        copy_referenced(call.input(A), own.input(A), {{0, n}, Range{first, n}.before(first + band)});
      });
      if (!solver.run_on_cpu(own)) throw Declined{Reason::no_solver};
      norm = norm_of(solver, own.output(A), false);
      active = {own.stored_integer(ILO) - 1, own.stored_integer(IHI)};
      for (Index i = 0; i < n; ++i) as_told[i] = own.stored_number(SCALE, i);
      take(as_told, active);
      for (const Side side : {Side::left, Side::right}) solver.permute(side, sources_, a);
      solver.scale(Side::left, reciprocals_, a);
      solver.scale(Side::right, scales_, a);
      solver.require_safe_range(a);
    }
    solver.deliver_integer(ILO, active.begin + 1);
    solver.deliver_integer(IHI, active.end);
    solver.deliver_numbers(SCALE, as_told);
    solver.deliver_numbers(ABNRM, std::array{Number(norm)});
  }

  void undo(Solver& solver, Side side, const DeviceMatrix& vectors) const {
    if (sources_.empty()) return;
    solver.scale(Side::left, side == Side::right ? scales_ : reciprocals_, vectors);
    solver.permute(Side::left, inverse_of(sources_), vectors);
  }

 private:
  // Outside the active rows, SCALE names each one's partner in a swap.
  void take(std::span<const Number> as_told, Range active) {
    const Index n = std::ssize(as_told);
    sources_ = in_order(n);
    const auto swap_at = [&](Index i) { std::swap(sources_[i], sources_[static_cast<Index>(as_told[i].real()) - 1]); };
    for (Index i = n - 1; i >= active.end; --i) swap_at(i);
    for (Index i = 0; i < active.begin; ++i) swap_at(i);
    for (Index i = 0; i < n; ++i)
      reciprocals_.emplace_back(1 / scales_.emplace_back(active.contains({i, i + 1}) ? as_told[i] : 1).real());
  }

  std::vector<Index> sources_;
  std::vector<Number> scales_;
  std::vector<Number> reciprocals_;
};

struct Geevx final : Routine {
  using Routine::Routine;

  [[nodiscard]] bool is_valid() const override {
    return call.output(RCONDE).rows == 0 || (call[JOBVL] == 'V' && call[JOBVR] == 'V');
  }

  [[nodiscard]] Effort effort() const override {
    const double n = to_double(call[N]);
    return effort_of_general(n, {&CostModel::schur, 11 * n * n * n, n}, true);
  }

  void run(Solver& solver) const override {
    Balancing balancing;
    GeneralProblem problem(solver, call, [&](const DeviceMatrix& a) { balancing.apply(solver, call, a); });
    solver.expect_output(call.output(VR));
    Eigensystem system = problem.solve();
    problem.polish(system);
    sort_eigensystem(solver, system);
    problem.require_right(system);
    const DeviceMatrix left = problem.left_vectors(system);
    commit_verified(solver, call.output(A), schur_form(solver, problem, system).s);
    solver.deliver_eigenvalues(W, WI, system.values);
    if (call.output(RCONDE).rows > 0) solver.deliver_numbers(RCONDE, cosines(solver, system, left));
    for (const auto& [name, vectors] : {std::pair(VL, left), {VR, system.vectors}}) {
      if (call.output(name).rows > 0) balancing.undo(solver, name == VL ? Side::left : Side::right, vectors);
      commit_verified(solver, call.output(name), vectors);
    }
  }

  // The vectors' condition numbers are the CPU's trsna's.
  void finish(const CpuLapack& cpu_lapack) const override {
    normalise_eigenvectors(call);
    if (call.output(RCONDV).rows == 0 || !cpu_lapack) return;
    char of_vectors = 'V', of_all = 'A';
    Index ld = call[A], unit = 1, count = 0;
    const auto at = [&](Name name) { return call.address(name); };
    const std::initializer_list<void*> addresses{&of_vectors,
                                                 &of_all,
                                                 &unit,
                                                 at(N),
                                                 at(A),
                                                 &ld,
                                                 at(VL),
                                                 &unit,
                                                 at(VR),
                                                 &unit,
                                                 at(RCONDE),
                                                 at(RCONDV),
                                                 at(N),
                                                 &count,
                                                 at(WORK),
                                                 at(N),
                                                 at(call.has(IWORK) ? IWORK : RWORK),
                                                 at(INFO)};
    (*cpu_lapack)(Symbol{row_of("trsna"), call.type}.name(), addresses);
  }

  void stand_in_for_gpu(FunctionRef<void()> cpu_lapack) const override {
    cpu_lapack();
    if (call.has_succeeded()) normalise_eigenvectors(call);
  }

  // Of the angle between each value's two vectors.
  static std::vector<Number> cosines(Solver& solver, const Eigensystem& system, const DeviceMatrix& left) {
    const std::vector<double> of_left = vector_lengths(solver, system, left),
                              of_right = vector_lengths(solver, system, system.vectors);
    std::vector<Number> all;
    for (const Number value : system.values) {
      const bool is_paired = !is_complex(left.type) && value.imag() != 0;
      all.emplace_back((is_paired ? 2 : 1) / (of_left[all.size()] * of_right[all.size()]));
    }
    return all;
  }
};

}  // namespace

template <>
void make_routine<row_of("geevx")>(const Arguments& call, UseRoutine use) {
  use(Geevx(call));
}

}  // namespace liftblas::lapack
