#include "cuda/module/step_call.hpp"
#include "cuda/module/tiles.hpp"

namespace liftblas::cuda {
namespace {

template <class T, class Dgmm>
Result scale(StepCall& call, const steps::Scale& step, Dgmm dgmm) {
  const int ld = static_cast<int>(step.a.ld);
  return to_result(by_tiles(step.a, lines_per_tile(1), [&](Index row, Index col, int rows, int cols) {
    const T* const factors = static_cast<const T*>(step.factors) + (step.side == Side::left ? row : col);
    T* const tile = element_at<T>(step.a, row, col);
    return dgmm(call.blas, to_side(static_cast<char>(step.side)), rows, cols, tile, ld, factors, 1, tile, ld);
  }));
}

}  // namespace

template <>
Result perform(StepCall& call, const steps::Scale& step) {
  if (step.a.ld > INT_MAX) return failure(false, "a column is too long for cuBLAS");
  switch (call.step.type) {
    case Type::s: return scale<float>(call, step, cublasSdgmm);
    case Type::d: return scale<double>(call, step, cublasDdgmm);
    case Type::c: return scale<cuComplex>(call, step, cublasCdgmm);
    default: return scale<cuDoubleComplex>(call, step, cublasZdgmm);
  }
}

}  // namespace liftblas::cuda
