// gesvd and gesdd. The jobs are gesvd's.
#include "lapack/convention.hpp"
#include "lapack/svd.hpp"
#include "system/signal_block.hpp"

namespace liftblas::lapack {
namespace {

// The vectors of the longer side: Q applied to those of the square, and to as many more unit vectors as are wanted.
DeviceMatrix extended(Solver& solver, const Squared& squared, const DeviceMatrix& vectors, Index count) {
  if (!squared.qr) return vectors;
  const DeviceMatrix all = solver.identity(squared.qr->matrix.rows, count);
  solver.copy(vectors, all.top_left(vectors.rows, vectors.cols));
  apply_q(solver, *squared.qr, Side::left, Op::none, all);
  return all;
}

class Gesvd final : public Routine {
 public:
  using Routine::Routine;

  [[nodiscard]] bool is_valid() const override { return job_u_ != 'O' || job_v_ != 'O'; }

  [[nodiscard]] Effort effort() const override {
    const double n = to_double(shorter_), sides = (job_u_ == 'N' ? 0 : 1) + (job_v_ == 'N' ? 0 : 1);
    const double outputs = to_double(u_.rows) * to_double(u_.cols) + to_double(vt_.rows) * to_double(vt_.cols);
    Effort effort = effort_of_svd(to_double(terms::longer(call)), n);
    effort.on_cpu[4] = {&CostModel::reflection, 2 * n * outputs, n};
    effort.on_cpu[5] = uses_qr_iteration_ ? Stage{&CostModel::rotations, 4 * sides * n * n * n, n}
                                          : Stage{&CostModel::dividing, 30 * sides * n * n, n};
    if (a_.rows != a_.cols) effort.on_gpu[2] = {&CostModel::reflection, 4 * n * outputs, n};
    effort.on_card += (a_.rows < a_.cols ? 2 : 1) * outputs;
    return effort;
  }

  void run(Solver& solver) const override {
    const DeviceMatrix a = solver.upload(a_);
    verify_transfer(solver, a_, a);
    const Squared squared(solver, a_, a, false);
    if (job_u_ != 'O') solver.expect_output(u_);
    if (job_v_ != 'O') solver.expect_output(vt_);
    const Svd svd = squared.decompose(solver, squared.grading(solver),
                                      uses_qr_iteration_          ? usual_qr_ratio
                                      : is_complex(solver.type()) ? 17.0 / 9
                                                                  : 11.0 / 6);

    // The adjoint's left vectors are the matrix's right ones. Those of the longer side are formed if they are wanted,
    // or set the signs of those that are.
    const bool is_wide = squared.is_adjoint;
    const Index longer_count = is_wide ? std::max(vt_.rows, u_.cols) : u_.cols;
    const DeviceMatrix of_longer = longer_count > 0 ? extended(solver, squared, svd.u, longer_count) : svd.u;
    const DeviceMatrix u = is_wide ? svd.v : of_longer, v = is_wide ? of_longer : svd.v;
    const std::vector<Number> of_v = orienting_factors(solver, v);
    std::vector<Number> of_u = u.cols > shorter_ ? orienting_factors(solver, u) : of_v;
    of_u.resize(static_cast<std::size_t>(u.cols));
    std::copy_n(of_v.begin(), shorter_, of_u.begin());
    solver.scale(Side::right, of_u, u);
    solver.scale(Side::right, of_v, v);
    const Term right = job_v_ == 'N' ? Term{v} : Term{solver.copy_of(v, Op::adjoint), Op::adjoint};

    const Decomposition found = is_wide ? Decomposition{right, svd.values, {u}} : Decomposition{{u}, svd.values, right};
    require_accuracy(
        error_of(solver, found, longer_count > 0 ? squared.sketch : sketch_of(solver, {squared.square})).has_value());
    if (job_v_ != 'N') commit_verified(solver, vt_, right.matrix);
    if (job_u_ != 'N') commit_verified(solver, u_, u);
    solver.deliver_numbers(S, svd.values);
  }

  void stand_in_for_gpu(FunctionRef<void()> cpu_lapack) const override {
    // A mapping, since a signal handler that jumped out of the heap would leave it locked.
    HostBuffer image;
    if (job_u_ != 'N' && job_v_ == 'N') try {
        const SignalBlock signal_block;
        image = HostBuffer(a_.rows * sizeof(Number));
      } catch (const std::bad_alloc&) {
        return cpu_lapack();
      }
    auto* const elements = reinterpret_cast<Number*>(image.data());
    if (const QuietArithmetic arithmetic; elements != nullptr) multiply_fixed_vector(call.type, a_, elements);
    cpu_lapack();
    const QuietArithmetic arithmetic;
    if (call.has_succeeded()) orient_singular_vectors(call.type, u_, vt_, shorter_, elements);
  }

 private:
  Index job_u_ = terms::svd_job(call, JOBU), job_v_ = terms::svd_job(call, JOBVT), shorter_ = terms::shorter(call);
  bool uses_qr_iteration_ = !call.has(JOBZ);
  HostBlock a_ = call.input(A), u_ = call.output(job_u_ == 'O' ? A : U), vt_ = call.output(job_v_ == 'O' ? A : VT);
};

}  // namespace

template <>
void make_routine<row_of("gesvd")>(const Arguments& call, UseRoutine use) {
  use(Gesvd(call));
}

template <>
void make_routine<row_of("gesdd")>(const Arguments& call, UseRoutine use) {
  use(Gesvd(call));
}

}  // namespace liftblas::lapack
