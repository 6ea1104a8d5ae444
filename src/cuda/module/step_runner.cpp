#include "cuda/module/step_runner.hpp"

#include <cstdio>
#include <cstdlib>
#include <memory>
#include <utility>

#include "cuda/module/math_mode.hpp"

namespace liftblas::cuda {
namespace {

// Headers before CUDA 12.6 lack these.
using SetDeterministicMode = cusolverStatus_t(cusolverDnHandle_t, int);
constexpr int deterministic_results = 1;
// And those before CUDA 13.2 these.
using SetMathMode = cusolverStatus_t(cusolverDnHandle_t, int);
constexpr int solver_is_native = 1, solver_emulates = 4;

Result open_solver(SolverHandles& solver, cudaStream_t queue) {
  if (solver.pinned_info != nullptr) return {};
  Result result;
  if (solver.handle == nullptr) {
    cusolverDnHandle_t handle = nullptr;
    result = LIFTBLAS_CUSOLVER(cusolverDnCreate)(&handle);
    // On a full card it is the handle's own allocations that make this fail.
    if (result.failed()) return result.status == LIFTBLAS_DEVICE_FAILED ? failure(true, result.reason) : result;
    solver.handle = handle;
    // Releases without this function have no other mode.
    SolverFunction<SetDeterministicMode>{"cusolverDnSetDeterministicMode"}(handle, deterministic_results);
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
void set_math(const SolverHandles& solver, liftblas_math math) {
  int major = 0;
  int minor = 0;
  LIFTBLAS_CUSOLVER(cusolverGetProperty)(MAJOR_VERSION, &major);
  LIFTBLAS_CUSOLVER(cusolverGetProperty)(MINOR_VERSION, &minor);
  if (std::pair(major, minor) >= std::pair(12, 1))
    SolverFunction<SetMathMode>{"cusolverDnSetMathMode"}(solver.handle,
                                                         may_emulate(math) ? solver_emulates : solver_is_native);
}

using HostMemory = std::unique_ptr<void, void (*)(void*)>;

// The routines work with memory that is not pinned, too.
HostMemory allocate_on_host(std::size_t bytes, bool pinned) {
  void* memory = nullptr;
  if (bytes == 0) return {nullptr, std::free};
  if (pinned && cudaHostAlloc(&memory, bytes, cudaHostAllocDefault) == cudaSuccess)
    return {memory, [](void* block) { cudaFreeHost(block); }};
  cudaGetLastError();
  return {std::malloc(bytes), std::free};
}

Result dispatch(StepCall& call) {
  return call.step.visit([&](const auto& step) { return perform(call, step); });
}

}  // namespace

Result measure(StepCall& call) {
  if (const char* const objection = objection_to_precision(call.step)) return unsupported(objection);
  if (const Result result = open_solver(call.solver, call.queue); result.failed()) return result;
  set_math(call.solver, call.step.math);
  const Result result = dispatch(call);
  return result.status == LIFTBLAS_DEVICE_FAILED ? unsupported(result.reason) : result;
}

Result run(StepCall& call, liftblas_step_outcome& outcome) {
  if (call.step.needs() == steps::Needs::nothing) return dispatch(call);
  Result result = measure(call);
  if (result.failed()) return failure(result.status == LIFTBLAS_DEVICE_OUT_OF_MEMORY, result.reason);
  if (call.device_bytes > call.step.workspace_bytes) return failure(false, "the workspace is too small");
  const HostMemory host = allocate_on_host(call.host_bytes, call.wants_pinned_workspace);
  if (call.host_bytes != 0 && !host) return failure(true, "the host is out of memory");

  const SolverHandles& solver = call.solver;
  const bool waits = call.step.needs() >= steps::Needs::answer || host;
  if (waits) result = to_result(cudaMemsetAsync(solver.info, 0, sizeof(int), call.queue));
  call.runs = true;
  call.host_workspace = host.get();
  if (!result.failed()) result = dispatch(call);
  if (result.status == LIFTBLAS_DEVICE_UNSUPPORTED) result.status = LIFTBLAS_DEVICE_FAILED;
  if (!waits) return result;
  if (!result.failed())
    result =
        to_result(cudaMemcpyAsync(solver.pinned_info, solver.info, sizeof(int), cudaMemcpyDeviceToHost, call.queue));
  // After a failure too, since queued work may still use the host's workspace.
  const Result waited = to_result(cudaStreamSynchronize(call.queue));
  if (result.failed() || waited.failed()) return result.failed() ? result : waited;
  outcome = {*solver.pinned_info, call.perturbation};
  if (outcome.info >= 0) return {};
  thread_local std::array<char, 64> reason;
  std::snprintf(reason.data(), reason.size(), "cuSOLVER refused its argument %d", -*solver.pinned_info);
  return failure(false, reason.data());
}

void close_solver(SolverHandles& solver) {
  if (solver.parameters != nullptr) LIFTBLAS_CUSOLVER(cusolverDnDestroyParams)(solver.parameters);
  if (solver.handle != nullptr) LIFTBLAS_CUSOLVER(cusolverDnDestroy)(solver.handle);
  cudaFree(solver.info);
  cudaFreeHost(solver.pinned_info);
  solver = {};
}

}  // namespace liftblas::cuda
