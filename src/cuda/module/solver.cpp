#include "cuda/module/solver.hpp"

#include <array>
#include <climits>
#include <cstdio>
#include <cstdlib>
#include <memory>
#include <utility>

#include "cuda/module/cusolver_library.hpp"
#include "cuda/module/letters.hpp"
#include "cuda/module/math_mode.hpp"

// Only the function's type comes from the header.
#define LIFTBLAS_CUSOLVER(name) (Function<decltype(name)>{#name})

namespace liftblas::cuda {
namespace {

using Index = std::int64_t;

thread_local std::array<char, 128> reason;

// Headers before CUDA 12.6 lack these.
template <class... Last>
using Geev = cusolverStatus_t(cusolverDnHandle_t, cusolverDnParams_t, cusolverEigMode_t, cusolverEigMode_t, Index,
                              cudaDataType, void*, Index, cudaDataType, void*, cudaDataType, void*, Index, cudaDataType,
                              void*, Index, cudaDataType, Last...);
using SetDeterministicMode = cusolverStatus_t(cusolverDnHandle_t, int);
constexpr int deterministic_results = 1;
// And those before CUDA 13.2 these.
using SetMathMode = cusolverStatus_t(cusolverDnHandle_t, int);
constexpr int default_math = 1, emulated_fp64 = 4;

template <class Signature>
struct Function {
  const char* name;

  template <class... Arguments>
  Result operator()(Arguments... arguments) const {
    Result result;
    auto* const function = reinterpret_cast<Signature*>(find_in_cusolver(name, result));
    if (function == nullptr) return result;
    const cusolverStatus_t status = function(arguments...);
    if (status == CUSOLVER_STATUS_SUCCESS) return {};
    std::snprintf(reason.data(), reason.size(), "%s ended with status %d", name, static_cast<int>(status));
    return failure(status == CUSOLVER_STATUS_ALLOC_FAILED, reason.data());
  }
};

Result open_solver(Solver& solver, cudaStream_t queue) {
  if (solver.pinned_info != nullptr) return {};
  Result result;
  if (solver.handle == nullptr) {
    cusolverDnHandle_t handle = nullptr;
    result = LIFTBLAS_CUSOLVER(cusolverDnCreate)(&handle);
    // On a full card it is the handle's own allocations that make this fail.
    if (result.failed()) return result.status == LIFTBLAS_DEVICE_FAILED ? failure(true, result.reason) : result;
    solver.handle = handle;
    // Releases without this function have no other mode.
    Function<SetDeterministicMode>{"cusolverDnSetDeterministicMode"}(handle, deterministic_results);
  }
  result = LIFTBLAS_CUSOLVER(cusolverDnSetStream)(solver.handle, queue);
  if (!result.failed() && solver.parameters == nullptr)
    result = LIFTBLAS_CUSOLVER(cusolverDnCreateParams)(&solver.parameters);
  if (!result.failed() && solver.info == nullptr)
    result = to_result(cudaMalloc(reinterpret_cast<void**>(&solver.info), sizeof(int)));
  if (result.failed()) return result;
  return to_result(cudaHostAlloc(reinterpret_cast<void**>(&solver.pinned_info), sizeof(int), cudaHostAllocDefault));
}

// Before the workspace is measured, which depends on it. A cuSOLVER that cannot emulate stays native.
void set_math(const Solver& solver, liftblas_math math) {
  int major = 0;
  int minor = 0;
  LIFTBLAS_CUSOLVER(cusolverGetProperty)(MAJOR_VERSION, &major);
  LIFTBLAS_CUSOLVER(cusolverGetProperty)(MINOR_VERSION, &minor);
  if (std::pair(major, minor) >= std::pair(12, 1))
    Function<SetMathMode>{"cusolverDnSetMathMode"}(solver.handle, may_emulate(math) ? emulated_fp64 : default_math);
}

cudaDataType to_data_type(char type) {
  return type == 's' ? CUDA_R_32F : type == 'd' ? CUDA_R_64F : type == 'c' ? CUDA_C_32F : CUDA_C_64F;
}

bool fits_in_int(const liftblas_matrix& matrix) { return matrix.ld * matrix.cols <= INT_MAX; }
std::size_t aligned(std::size_t bytes) { return (bytes + 255) / 256 * 256; }

// One step, which is first measured and may then be run: both take nearly the same arguments.
class Step {
 public:
  Step(const Solver& solver, const liftblas_step& step)
      : solver_(solver),
        step_(step),
        a_(step.a),
        b_(step.b),
        c_(step.c),
        type_(to_data_type(step.type)),
        real_type_(step.type == 's' || step.type == 'c' ? CUDA_R_32F : CUDA_R_64F) {}

  Result measure() {
    set_math(solver_, step_.math);
    const Result result = dispatch();
    return result.status == LIFTBLAS_DEVICE_FAILED ? unsupported(result.reason) : result;
  }

  Result run(void* host_workspace) {
    runs_ = true;
    host_workspace_ = host_workspace;
    return dispatch();
  }

  [[nodiscard]] std::size_t device_bytes() const { return device_bytes_; }
  [[nodiscard]] std::size_t host_bytes() const { return host_bytes_; }
  [[nodiscard]] double perturbation() const { return perturbation_; }

 private:
  template <class Query, class... Arguments>
  Result ask(const Query& query, Arguments... arguments) {
    const Result result = query(solver_.handle, solver_.parameters, arguments..., &device_bytes_, &host_bytes_);
    // Some routines refuse a null workspace, even an empty one.
    device_bytes_ = aligned(device_bytes_ + 1);
    return result;
  }

  template <class Routine, class... Arguments>
  Result call(const Routine& routine, Arguments... arguments) {
    return routine(solver_.handle, solver_.parameters, arguments..., step_.workspace, device_bytes_, host_workspace_,
                   host_bytes_, solver_.info);
  }

  template <class Query, class Routine, class... Arguments>
  Result ask_or_call(const Query& query, const Routine& routine, Arguments... arguments) {
    return runs_ ? call(routine, arguments...) : ask(query, arguments...);
  }

  // For the routines of 32 bits, which count their workspace in elements.
  template <class T, class Query, class Routine, class... Arguments>
  Result ask_or_call_narrow(const Query& query, const Routine& routine, Arguments... arguments) {
    if (!fits_in_int(a_) || !fits_in_int(b_))
      return unsupported("cuSOLVER applies reflectors to fewer than 2^31 elements");
    if (runs_) return routine(solver_.handle, arguments..., static_cast<T*>(step_.workspace), elements_, solver_.info);
    const Result result = query(solver_.handle, arguments..., &elements_);
    if (!result.failed() && elements_ < 0) return unsupported("the workspace is too large for cuSOLVER");
    device_bytes_ = aligned(elements_ * sizeof(T) + 1);
    return result;
  }

  template <class T, class Query, class Routine>
  Result orgqr(const Query& query, const Routine& routine) {
    return ask_or_call_narrow<T>(query, routine, static_cast<int>(a_.rows), static_cast<int>(a_.cols),
                                 static_cast<int>(step_.reflectors), static_cast<T*>(a_.data), static_cast<int>(a_.ld),
                                 static_cast<T*>(step_.vector));
  }

  template <class T, class Query, class Routine>
  Result ormqr(const Query& query, const Routine& routine) {
    return ask_or_call_narrow<T>(query, routine, to_side(step_.side), op(), static_cast<int>(b_.rows),
                                 static_cast<int>(b_.cols), static_cast<int>(a_.cols), static_cast<T*>(a_.data),
                                 static_cast<int>(a_.ld), static_cast<T*>(step_.vector), static_cast<T*>(b_.data),
                                 static_cast<int>(b_.ld));
  }

  [[nodiscard]] cublasOperation_t op() const {
    return step_.trans == 'C' && is_real(step_.type) ? CUBLAS_OP_T : to_op(step_.trans);
  }

#define LIFTBLAS_WITH_QUERY(name) LIFTBLAS_CUSOLVER(name##_bufferSize), LIFTBLAS_CUSOLVER(name)

  Result dispatch() {
    auto* const pivots = static_cast<Index*>(step_.vector);
    switch (step_.kind) {
      case LIFTBLAS_STEP_GETRF:
        if (!runs_)
          return ask(LIFTBLAS_CUSOLVER(cusolverDnXgetrf_bufferSize), a_.rows, a_.cols, type_, a_.data, a_.ld, type_);
        return call(LIFTBLAS_CUSOLVER(cusolverDnXgetrf), a_.rows, a_.cols, type_, a_.data, a_.ld, pivots, type_);
      case LIFTBLAS_STEP_GETRS:
        if (!runs_) return {};
        return LIFTBLAS_CUSOLVER(cusolverDnXgetrs)(solver_.handle, solver_.parameters, op(), a_.rows, b_.cols, type_,
                                                   a_.data, a_.ld, pivots, type_, b_.data, b_.ld, solver_.info);
      case LIFTBLAS_STEP_POTRF:
        return ask_or_call(LIFTBLAS_WITH_QUERY(cusolverDnXpotrf), to_fill(step_.uplo), a_.rows, type_, a_.data, a_.ld,
                           type_);
      case LIFTBLAS_STEP_GEQRF:
        return ask_or_call(LIFTBLAS_WITH_QUERY(cusolverDnXgeqrf), a_.rows, a_.cols, type_, a_.data, a_.ld, type_,
                           step_.vector, type_);
      case LIFTBLAS_STEP_ORGQR:
        if (step_.type == 's') return orgqr<float>(LIFTBLAS_WITH_QUERY(cusolverDnSorgqr));
        if (step_.type == 'd') return orgqr<double>(LIFTBLAS_WITH_QUERY(cusolverDnDorgqr));
        if (step_.type == 'c') return orgqr<cuComplex>(LIFTBLAS_WITH_QUERY(cusolverDnCungqr));
        return orgqr<cuDoubleComplex>(LIFTBLAS_WITH_QUERY(cusolverDnZungqr));
      case LIFTBLAS_STEP_ORMQR:
        if (step_.type == 's') return ormqr<float>(LIFTBLAS_WITH_QUERY(cusolverDnSormqr));
        if (step_.type == 'd') return ormqr<double>(LIFTBLAS_WITH_QUERY(cusolverDnDormqr));
        if (step_.type == 'c') return ormqr<cuComplex>(LIFTBLAS_WITH_QUERY(cusolverDnCunmqr));
        return ormqr<cuDoubleComplex>(LIFTBLAS_WITH_QUERY(cusolverDnZunmqr));
      case LIFTBLAS_STEP_SYEVD:
        return ask_or_call(LIFTBLAS_WITH_QUERY(cusolverDnXsyevd), CUSOLVER_EIG_MODE_VECTOR, to_fill(step_.uplo),
                           a_.rows, type_, a_.data, a_.ld, real_type_, step_.vector, type_);
      case LIFTBLAS_STEP_GESVD:
      case LIFTBLAS_STEP_GESVDP: return svd();
      case LIFTBLAS_STEP_GEEV: return geev();
      default: return unsupported("this module does not know the step");
    }
  }

  Result svd() {
    if (a_.rows < a_.cols) return unsupported("cuSOLVER has no SVD of a wide matrix");
    const auto with = [&](const auto& query, const auto& routine, auto... options) {
      return ask_or_call(query, routine, options..., a_.rows, a_.cols, type_, a_.data, a_.ld, real_type_, step_.vector,
                         type_, b_.data, b_.ld, type_, c_.data, c_.ld, type_);
    };
    constexpr signed char job = 'S';
    if (step_.kind == LIFTBLAS_STEP_GESVD) return with(LIFTBLAS_WITH_QUERY(cusolverDnXgesvd), job, job);
    const auto polar = [&](auto... arguments) {
      return LIFTBLAS_CUSOLVER(cusolverDnXgesvdp)(arguments..., &perturbation_);
    };
    constexpr int economical = 1;
    return with(LIFTBLAS_CUSOLVER(cusolverDnXgesvdp_bufferSize), polar, CUSOLVER_EIG_MODE_VECTOR, economical);
  }

  Result geev() {
    if (!fits_in_int(a_) || !fits_in_int(b_)) return unsupported("cuSOLVER's geev takes fewer than 2^31 elements");
    return ask_or_call(Function<Geev<std::size_t*, std::size_t*>>{"cusolverDnXgeev_bufferSize"},
                       Function<Geev<void*, std::size_t, void*, std::size_t, int*>>{"cusolverDnXgeev"},
                       CUSOLVER_EIG_MODE_NOVECTOR, CUSOLVER_EIG_MODE_VECTOR, a_.rows, type_, a_.data, a_.ld, type_,
                       step_.vector, type_, nullptr, a_.rows, type_, b_.data, b_.ld, type_);
  }

  const Solver& solver_;
  const liftblas_step& step_;
  liftblas_matrix a_, b_, c_;
  cudaDataType type_, real_type_;
  bool runs_ = false;
  std::size_t device_bytes_ = 0;
  std::size_t host_bytes_ = 0;
  int elements_ = 0;
  void* host_workspace_ = nullptr;
  double perturbation_ = 0;
};

using HostMemory = std::unique_ptr<void, void (*)(void*)>;

// geev, and gesvd in the latest releases, do part of their work there, so pinning pays; they work without, too.
HostMemory allocate_on_host(std::size_t bytes, bool pinned) {
  void* memory = nullptr;
  if (bytes == 0) return {nullptr, std::free};
  if (pinned && cudaHostAlloc(&memory, bytes, cudaHostAllocDefault) == cudaSuccess)
    return {memory, [](void* block) { cudaFreeHost(block); }};
  cudaGetLastError();
  return {std::malloc(bytes), std::free};
}

bool can_end_with_info(const liftblas_step& step) {
  return step.kind == LIFTBLAS_STEP_GETRF || step.kind == LIFTBLAS_STEP_POTRF || step.kind >= LIFTBLAS_STEP_SYEVD;
}

}  // namespace

Result prepare_solver_step(Solver& solver, cudaStream_t queue, const liftblas_step& step,
                           std::size_t& workspace_bytes) {
  if (const char* const objection = objection_to_precision(step)) return unsupported(objection);
  if (const Result result = open_solver(solver, queue); result.failed()) return result;
  Step measured(solver, step);
  const Result result = measured.measure();
  workspace_bytes = measured.device_bytes();
  return result;
}

Result run_solver_step(Solver& solver, cudaStream_t queue, const liftblas_step& step, liftblas_step_outcome& outcome) {
  Step work(solver, step);
  Result result = open_solver(solver, queue);
  if (!result.failed()) result = work.measure();
  if (result.failed()) return failure(result.status == LIFTBLAS_DEVICE_OUT_OF_MEMORY, result.reason);
  if (work.device_bytes() > step.workspace_bytes) return failure(false, "the workspace is too small");
  const HostMemory host =
      allocate_on_host(work.host_bytes(), step.kind == LIFTBLAS_STEP_GEEV || step.kind == LIFTBLAS_STEP_GESVD);
  if (work.host_bytes() != 0 && !host) return failure(true, "the host is out of memory");

  const bool waits = can_end_with_info(step) || host;
  if (waits) result = to_result(cudaMemsetAsync(solver.info, 0, sizeof(int), queue));
  if (!result.failed()) result = work.run(host.get());
  if (result.status == LIFTBLAS_DEVICE_UNSUPPORTED) result.status = LIFTBLAS_DEVICE_FAILED;
  if (!waits) return result;
  if (!result.failed())
    result = to_result(cudaMemcpyAsync(solver.pinned_info, solver.info, sizeof(int), cudaMemcpyDeviceToHost, queue));
  // After a failure too, since queued work may still use the host's workspace.
  const Result waited = to_result(cudaStreamSynchronize(queue));
  if (result.failed() || waited.failed()) return result.failed() ? result : waited;
  outcome = {*solver.pinned_info, work.perturbation()};
  if (outcome.info >= 0) return {};
  std::snprintf(reason.data(), reason.size(), "cuSOLVER refused its argument %d", -*solver.pinned_info);
  return failure(false, reason.data());
}

void close_solver(Solver& solver) {
  if (solver.parameters != nullptr) LIFTBLAS_CUSOLVER(cusolverDnDestroyParams)(solver.parameters);
  if (solver.handle != nullptr) LIFTBLAS_CUSOLVER(cusolverDnDestroy)(solver.handle);
  cudaFree(solver.info);
  cudaFreeHost(solver.pinned_info);
  solver = {};
}

}  // namespace liftblas::cuda
