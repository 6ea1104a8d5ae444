// What the files in steps/ work with. The device's context is current.
#pragma once

#include <cusolverDn.h>

#include <climits>

#include "cuda/module/cusolver_library.hpp"
#include "cuda/module/kernels.hpp"
#include "cuda/module/letters.hpp"
#include "device/any_step.hpp"

namespace liftblas::cuda {

struct SolverHandles {
  cusolverDnHandle_t handle = nullptr;
  cusolverDnParams_t parameters = nullptr;
  int* info = nullptr;
  int* pinned_info = nullptr;
};

inline cudaDataType to_data_type(Type type) {
  return std::array{CUDA_R_32F, CUDA_R_64F, CUDA_C_32F, CUDA_C_64F}[static_cast<int>(type)];
}

inline bool fits_in_int(const steps::Matrix& matrix) { return matrix.ld * matrix.cols <= INT_MAX; }

// A step that needs the solver is first measured, and may then be run: both take nearly the same arguments.
struct StepCall {
  const AnyStep& step;
  cudaStream_t queue;
  Kernels& kernels;
  SolverHandles& solver;

  cudaDataType type = to_data_type(step.type);
  cudaDataType real_type = to_data_type(liftblas::real_type(step.type));
  bool runs = false;
  std::size_t device_bytes = 0;
  std::size_t host_bytes = 0;
  int elements = 0;
  // For a routine that does part of its work there.
  bool wants_pinned_workspace = false;
  void* host_workspace = nullptr;
  double perturbation = 0;

  [[nodiscard]] cublasOperation_t op(Op op) const {
    return op == Op::adjoint && !is_complex(step.type) ? CUBLAS_OP_T : to_op(static_cast<char>(op));
  }

  // The kernel of NAME.cu. Options arrive there as letters.
  template <class... Arguments>
  Result launch(std::string_view name, Index blocks, Arguments... arguments) {
    return kernels.launch(name, step.type, blocks, queue,
                          std::array<void*, sizeof...(arguments)>{&arguments...}.data());
  }

  template <class Query, class... Arguments>
  Result ask(const Query& query, Arguments... arguments) {
    const Result result = query(solver.handle, solver.parameters, arguments..., &device_bytes, &host_bytes);
    device_bytes = padded(device_bytes);
    return result;
  }

  template <class Routine, class... Arguments>
  Result call(const Routine& routine, Arguments... arguments) {
    return routine(solver.handle, solver.parameters, arguments..., step.workspace, device_bytes, host_workspace,
                   host_bytes, solver.info);
  }

  template <class Query, class Routine, class... Arguments>
  Result ask_or_call(const Query& query, const Routine& routine, Arguments... arguments) {
    return runs ? call(routine, arguments...) : ask(query, arguments...);
  }

  // For the routines of 32 bits, which count their workspace in elements.
  template <class T, class Query, class Routine, class... Arguments>
  Result ask_or_call_narrow(const Query& query, const Routine& routine, Arguments... arguments) {
    if (runs) return routine(solver.handle, arguments..., static_cast<T*>(step.workspace), elements, solver.info);
    const Result result = query(solver.handle, arguments..., &elements);
    if (!result.failed() && elements < 0) return unsupported("the workspace is too large for cuSOLVER");
    device_bytes = padded(elements * sizeof(T));
    return result;
  }

 private:
  // Some routines refuse a null workspace, even an empty one.
  static std::size_t padded(std::size_t bytes) { return (bytes + 256) / 256 * 256; }
};

// Each step's file specialises it.
template <class Step>
Result perform(StepCall& call, const Step& step);

}  // namespace liftblas::cuda
