#include <numeric>

#include "lapack/convention.hpp"
#include "lapack/routine.hpp"
#include "lapack/sketch.hpp"
#include "lapack/small_values.hpp"
#include "lapack/sparsity.hpp"
#include "system/signal_block.hpp"

namespace liftblas::lapack {
namespace {

// In a real type, each value with an imaginary part is followed by its conjugate, and the positive one comes first.
bool are_paired(std::span<const Number> values) {
  for (std::size_t i = 0; i < values.size(); ++i) {
    if (values[i].imag() == 0) continue;
    if (values[i].imag() < 0 || i + 1 == values.size() || values[i + 1] != std::conj(values[i])) return false;
    ++i;
  }
  return true;
}

class Geev final : public Routine {
 public:
  using Routine::Routine;

  [[nodiscard]] std::optional<Reason> objection() const override {
    return call[JOBVL] == 'V' ? std::optional(Reason::no_solver) : std::nullopt;
  }

  [[nodiscard]] Effort effort() const override {
    const double n = to_double(a_.rows);
    const Stage values_alone{&CostModel::schur, 11 * n * n * n, n}, all{&CostModel::schur, 18 * n * n * n, n};
    return {{call[JOBVR] == 'V' ? all : values_alone}, {all, checking(n, n)}, 3 * n * n};
  }

  // The vectors are always found, since nothing else can vouch for the values.
  void run(Solver& solver) const override {
    // LAPACK then solves each block by itself, and reads the values of a triangle off its diagonal.
    if (falls_into_blocks(solver, a_)) throw Declined{Reason::cpu_faster};
    const Index n = a_.rows;
    const DeviceMatrix a = solver.upload(a_);
    verify_transfer(solver, a_, a);
    const Sketch sketch = sketch_of(solver, {a, Op::adjoint});
    const std::vector<double> cols = row_sizes(solver, sketch.image);
    const Grading grading = Grading::of_general(row_sizes(solver, solver.product({a}, sketch.x)), cols, false);
    if (is_beyond_refining(solver, grading)) throw Declined{Reason::graded};
    const std::vector<Number> diagonal = solver.fetch_numbers(a.diagonal());

    const DeviceMatrix values_on_card = solver.scratch((is_complex(type_) ? 1 : 2) * n, 1),
                       vectors = solver.scratch(n, n);
    solver.expect_output(right_);
    // The card's solver works on the host, too.
    require_host_memory(2 * n * n * a.element_size);
    require_accuracy(solver.step(steps::Geev{a, values_on_card.data(), vectors}).info == 0);
    const std::vector<Number> parts = solver.fetch_any_numbers(values_on_card);
    std::vector<Number> values(parts.begin(), parts.begin() + n);
    for (Index i = 0; !is_complex(type_) && i < n; ++i) values[i].imag(parts[n + i].real());
    require_accuracy(std::ranges::all_of(values, is_finite) && (is_complex(type_) || are_paired(values)));

    const double norm = std::max(std::ranges::max(cols), magnitude(std::ranges::max(values, {}, magnitude)));
    // The QR iteration rounds each element many more times than the other methods.
    const double error = largest_residual(solver, sketch, values, vectors),
                 limit = 2 * rounding_limit(solver, n) * norm;
    // One pair could be there twice, in the place of another.
    const Number missing = std::reduce(diagonal.begin(), diagonal.end()) - std::reduce(values.begin(), values.end());
    require_accuracy(error <= limit && magnitude(missing) <= limit * std::sqrt(to_double(n)));
    // Nothing refines a general matrix's small values.
    const auto is_small = [&](Number value) { return magnitude(value) * negligible_error(solver) < error; };
    if (grading.is_uneven() && std::ranges::count_if(values, is_small) > grading.zeros) throw Declined{Reason::graded};

    commit_verified(solver, right_, vectors);
    solver.deliver_numbers(W, std::span(parts).first(n));
    if (!is_complex(type_)) solver.deliver_numbers(WI, std::span(parts).subspan(n));
  }

  void finish() const override {
    const QuietArithmetic arithmetic;
    // The workspace's first element is a result.
    void* const scratch = static_cast<std::byte*>(call.address(WORK)) + element_size(type_);
    order_eigenpairs(type_, {call.output(W), call.output(call.has(WI) ? WI : W), call.output(VL), right_}, scratch);
  }

  void stand_in_for_gpu(FunctionRef<void()> cpu_lapack) const override {
    cpu_lapack();
    if (call.has_succeeded()) finish();
  }

 private:
  // Of A v - value v, for a v of length 1. `sketch` is that of A's adjoint.
  [[nodiscard]] double largest_residual(Solver& solver, const Sketch& sketch, std::span<const Number> values,
                                        const DeviceMatrix& vectors) const {
    const Index n = a_.rows;
    const Term adjoint{vectors, Op::adjoint};
    const DeviceMatrix weights_on_card = solver.product(adjoint, sketch.x);
    const std::vector<Number> weights = solver.fetch_any_numbers(weights_on_card);
    const auto partner = [&](Index i) {
      return is_complex(type_) || values[i].imag() == 0 ? i : i + (values[i].imag() > 0 ? 1 : -1);
    };
    const std::vector<double> lengths = row_sizes(solver, weights_on_card);
    const std::vector<double> residuals =
        row_sizes(solver, solver.product(adjoint, sketch.image), [&](Index i, Index col) {
          const Number own = weights[col * n + i];
          if (is_complex(type_)) return product(std::conj(values[i]), own);
          return values[i].real() * own - values[i].imag() * weights[col * n + partner(i)];
        });
    // A vector of zeros would have no residual.
    for (Index i = 0; i < n; ++i) require_accuracy(lengths[i] + lengths[partner(i)] > 0.1 && lengths[i] < 10);
    return std::ranges::max(residuals);
  }

  Type type_ = call.type;
  HostBlock a_ = call.input(A), right_ = call.output(VR);
};

}  // namespace

template <>
void make_routine<row_of("geev")>(const Arguments& call, UseRoutine use) {
  use(Geev(call));
}

}  // namespace liftblas::lapack
