#include "cuda/module/step_call.hpp"

namespace liftblas::cuda {
namespace {

cudaError_t fill(char* to, Index pitch, int byte, Index run_bytes, Index runs, cudaStream_t queue) {
  if (runs == 1 || pitch == run_bytes) return cudaMemsetAsync(to, byte, run_bytes * runs, queue);
  if (pitch <= INT_MAX) return cudaMemset2DAsync(to, pitch, byte, run_bytes, runs, queue);
  cudaError_t error = cudaSuccess;
  for (Index run = 0; run < runs && error == cudaSuccess; ++run)
    error = cudaMemsetAsync(to + run * pitch, byte, run_bytes, queue);
  return error;
}

cudaError_t clear(const steps::Matrix& a, Index size, cudaStream_t queue) {
  return fill(static_cast<char*>(a.data), a.ld * size, 0, a.rows * size, a.cols, queue);
}

}  // namespace

template <>
Result perform(StepCall& call, const steps::Clear& step) {
  return to_result(clear(step.a, element_size(call.step.type), call.queue));
}

// The number 1 differs from 0 in its two highest bytes alone, so no source is needed.
template <>
Result perform(StepCall& call, const steps::Identity& step) {
  const steps::Matrix& a = step.a;
  const Type type = call.step.type;
  char* const highest = static_cast<char*>(a.data) + (is_single(type) ? 3 : 7);
  const Index pitch = (a.ld + 1) * element_size(type), order = std::min(a.rows, a.cols);
  cudaError_t error = clear(a, element_size(type), call.queue);
  if (error == cudaSuccess) error = fill(highest, pitch, 0x3F, 1, order, call.queue);
  if (error == cudaSuccess) error = fill(highest - 1, pitch, is_single(type) ? 0x80 : 0xF0, 1, order, call.queue);
  return to_result(error);
}

}  // namespace liftblas::cuda
