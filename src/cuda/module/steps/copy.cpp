#include "cuda/module/step_call.hpp"
#include "cuda/module/tiles.hpp"

namespace liftblas::cuda {
namespace {

// With a beta of 0, geam does not read its second matrix.
template <class T, class Geam>
Result transpose(StepCall& call, const steps::Copy& step, Geam geam) {
  const int lda = static_cast<int>(step.a.ld), ldb = static_cast<int>(step.b.ld);
  const T one{1}, zero{};
  return to_result(by_tiles(step.a, lines_per_tile(ldb), [&](Index row, Index col, int rows, int cols) {
    T* const to = element_at<T>(step.b, col, row);
    return geam(call.blas, call.op(step.op), CUBLAS_OP_N, cols, rows, &one, element_at<T>(step.a, row, col), lda, &zero,
                to, ldb, to, ldb);
  }));
}

}  // namespace

template <>
Result perform(StepCall& call, const steps::Copy& step) {
  if (step.op == Op::none) return to_result(copy_matrix(step.a, step.b, element_size(call.step.type), call.queue));
  if (std::max(step.a.ld, step.b.ld) > INT_MAX) return failure(false, "a column is too long for cuBLAS");
  switch (call.step.type) {
    case Type::s: return transpose<float>(call, step, cublasSgeam);
    case Type::d: return transpose<double>(call, step, cublasDgeam);
    case Type::c: return transpose<cuComplex>(call, step, cublasCgeam);
    default: return transpose<cuDoubleComplex>(call, step, cublasZgeam);
  }
}

}  // namespace liftblas::cuda
