#include "cuda/module/level3.hpp"

#include <algorithm>
#include <climits>
#include <initializer_list>
#include <type_traits>

#include "cuda/fitness.hpp"
#include "cuda/module/letters.hpp"
#include "cuda/module/math_mode.hpp"

namespace liftblas::cuda {
namespace {

constexpr int first_version_with_emulation = 130100;
// CUBLAS_FP64_EMULATED_FIXEDPOINT_MATH, which the library at run time may know though our headers do not.
constexpr auto emulated_fp64 = static_cast<cublasMath_t>(8);

int cublas_version() {
  int version = 0;
  for (const libraryPropertyType part : {MAJOR_VERSION, MINOR_VERSION, PATCH_LEVEL}) {
    int number = 0;
    cublasGetProperty(part, &number);
    version = version * 100 + number;
  }
  return version;
}

cublasMath_t to_cublas(MathMode mode) {
  switch (mode) {
    case MathMode::standard: return CUBLAS_DEFAULT_MATH;
    case MathMode::tf32: return CUBLAS_TF32_TENSOR_OP_MATH;
    case MathMode::emulated: return emulated_fp64;
    default: return CUBLAS_PEDANTIC_MATH;
  }
}

template <class T>
T to_scalar(const double* parts) {
  if constexpr (std::is_floating_point_v<T>) {
    return static_cast<T>(parts[0]);
  } else {
    return {static_cast<decltype(T::x)>(parts[0]), static_cast<decltype(T::x)>(parts[1])};
  }
}

// Before CUDA 13, cublasZtrmm is wrong for one row on the right, on some GeForce cards.
bool needs_ztrmv(const liftblas_operation& operation) {
  return operation.type == 'z' && operation.kernel == LIFTBLAS_KERNEL_TRMM && operation.side == 'R' &&
         operation.m == 1 && std::max(operation.lda, 2 * operation.ldc) * operation.n <= INT_MAX;
}

// As a column, x op(A) is op(A)^T x.
cublasStatus_t multiply_row(cublasHandle_t handle, const liftblas_operation& operation) {
  const int n = static_cast<int>(operation.n), stride = static_cast<int>(operation.ldc);
  auto* const row = static_cast<cuDoubleComplex*>(operation.c);
  const auto conjugate = [&] {
    constexpr double minus_one = -1;
    return operation.trans_a == 'C'
               ? cublasDscal(handle, n, &minus_one, static_cast<double*>(operation.c) + 1, 2 * stride)
               : CUBLAS_STATUS_SUCCESS;
  };
  cublasStatus_t status = conjugate();
  if (status == CUBLAS_STATUS_SUCCESS)
    status =
        cublasZtrmv(handle, to_fill(operation.uplo), operation.trans_a == 'N' ? CUBLAS_OP_T : CUBLAS_OP_N,
                    operation.diag == 'U' ? CUBLAS_DIAG_UNIT : CUBLAS_DIAG_NON_UNIT, n,
                    static_cast<const cuDoubleComplex*>(operation.a), static_cast<int>(operation.lda), row, stride);
  if (status == CUBLAS_STATUS_SUCCESS) status = conjugate();
  const auto alpha = to_scalar<cuDoubleComplex>(operation.alpha);
  return status != CUBLAS_STATUS_SUCCESS || (alpha.x == 1 && alpha.y == 0)
             ? status
             : cublasZscal(handle, n, &alpha, row, stride);
}

// cuBLAS's level 2 is much faster on one column, but may index with 32 bits, and its triangles have no alpha.
bool suits_level2(const liftblas_operation& operation) {
  if (operation.n != 1 || operation.lda * (operation.trans_a == 'N' ? operation.k : operation.m) > INT_MAX)
    return false;
  if (operation.kernel == LIFTBLAS_KERNEL_GEMM) return operation.trans_b == 'N';
  const bool has_alpha = operation.alpha[0] != 1 || operation.alpha[1] != 0;
  return operation.side == 'L' && (operation.kernel < LIFTBLAS_KERNEL_TRMM || !has_alpha);
}

template <class T, auto gemv, auto symv, auto hemv, auto trmv, auto trsv>
cublasStatus_t run_level2_as(cublasHandle_t handle, const liftblas_operation& operation) {
  const int m = static_cast<int>(operation.m), k = static_cast<int>(operation.k), lda = static_cast<int>(operation.lda);
  const T alpha = to_scalar<T>(operation.alpha), beta = to_scalar<T>(operation.beta);
  const auto *a = static_cast<const T*>(operation.a), *x = static_cast<const T*>(operation.b);
  auto* y = static_cast<T*>(operation.c);
  const cublasOperation_t trans = to_op(operation.trans_a);
  const cublasFillMode_t uplo = to_fill(operation.uplo);
  const cublasDiagType_t diag = operation.diag == 'U' ? CUBLAS_DIAG_UNIT : CUBLAS_DIAG_NON_UNIT;
  const bool is_plain = trans == CUBLAS_OP_N;
  switch (operation.kernel) {
    case LIFTBLAS_KERNEL_GEMM:
      return gemv(handle, trans, is_plain ? m : k, is_plain ? k : m, &alpha, a, lda, x, 1, &beta, y, 1);
    // NOLINTNEXTLINE(bugprone-branch-clone): they differ for complex numbers
    case LIFTBLAS_KERNEL_SYMM: return symv(handle, uplo, m, &alpha, a, lda, x, 1, &beta, y, 1);
    case LIFTBLAS_KERNEL_HEMM: return hemv(handle, uplo, m, &alpha, a, lda, x, 1, &beta, y, 1);
    case LIFTBLAS_KERNEL_TRMM: return trmv(handle, uplo, trans, diag, m, a, lda, y, 1);
    default: return trsv(handle, uplo, trans, diag, m, a, lda, y, 1);
  }
}

cublasStatus_t run_level2(cublasHandle_t handle, const liftblas_operation& operation) {
  switch (operation.type) {
    case 's':
      return run_level2_as<float, cublasSgemv, cublasSsymv, cublasSsymv, cublasStrmv, cublasStrsv>(handle, operation);
    case 'd':
      return run_level2_as<double, cublasDgemv, cublasDsymv, cublasDsymv, cublasDtrmv, cublasDtrsv>(handle, operation);
    case 'c':
      return run_level2_as<cuComplex, cublasCgemv, cublasCsymv, cublasChemv, cublasCtrmv, cublasCtrsv>(handle,
                                                                                                       operation);
    default:
      return run_level2_as<cuDoubleComplex, cublasZgemv, cublasZsymv, cublasZhemv, cublasZtrmv, cublasZtrsv>(handle,
                                                                                                             operation);
  }
}

template <class T, auto gemm, auto symm, auto hemm, auto trmm, auto trsm>
cublasStatus_t run_as(cublasHandle_t handle, const liftblas_operation& operation) {
  // The planner keeps every size within an int.
  const auto narrow = [](std::int64_t size) { return static_cast<int>(size); };
  const int m = narrow(operation.m), n = narrow(operation.n), k = narrow(operation.k);
  const int lda = narrow(operation.lda), ldb = narrow(operation.ldb), ldc = narrow(operation.ldc);
  const T alpha = to_scalar<T>(operation.alpha), beta = to_scalar<T>(operation.beta);
  const auto* a = static_cast<const T*>(operation.a);
  const auto* b = static_cast<const T*>(operation.b);
  auto* c = static_cast<T*>(operation.c);
  const cublasOperation_t trans_a = to_op(operation.trans_a);
  const cublasSideMode_t side = to_side(operation.side);
  const cublasFillMode_t uplo = to_fill(operation.uplo);
  const cublasDiagType_t diag = operation.diag == 'U' ? CUBLAS_DIAG_UNIT : CUBLAS_DIAG_NON_UNIT;
  switch (operation.kernel) {
    case LIFTBLAS_KERNEL_GEMM:
      return gemm(handle, trans_a, to_op(operation.trans_b), m, n, k, &alpha, a, lda, b, ldb, &beta, c, ldc);
    // NOLINTNEXTLINE(bugprone-branch-clone): they differ for complex types
    case LIFTBLAS_KERNEL_SYMM: return symm(handle, side, uplo, m, n, &alpha, a, lda, b, ldb, &beta, c, ldc);
    case LIFTBLAS_KERNEL_HEMM: return hemm(handle, side, uplo, m, n, &alpha, a, lda, b, ldb, &beta, c, ldc);
    case LIFTBLAS_KERNEL_TRMM: return trmm(handle, side, uplo, trans_a, diag, m, n, &alpha, a, lda, b, ldb, c, ldc);
    case LIFTBLAS_KERNEL_TRSM: return trsm(handle, side, uplo, trans_a, diag, m, n, &alpha, a, lda, c, ldc);
  }
  return CUBLAS_STATUS_NOT_SUPPORTED;
}

// trmm takes its factor from `b`.
cublasStatus_t run_typed(cublasHandle_t handle, const liftblas_operation& operation) {
  switch (operation.type) {
    case 's': return run_as<float, cublasSgemm, cublasSsymm, cublasSsymm, cublasStrmm, cublasStrsm>(handle, operation);
    case 'd': return run_as<double, cublasDgemm, cublasDsymm, cublasDsymm, cublasDtrmm, cublasDtrsm>(handle, operation);
    case 'c':
      return run_as<cuComplex, cublasCgemm, cublasCsymm, cublasChemm, cublasCtrmm, cublasCtrsm>(handle, operation);
    default:
      return run_as<cuDoubleComplex, cublasZgemm, cublasZsymm, cublasZhemm, cublasZtrmm, cublasZtrsm>(handle,
                                                                                                      operation);
  }
}

}  // namespace

std::uint32_t math_modes(int compute_capability) {
  if (!cublas_suits(cublas_version(), compute_capability)) return 0;
  std::uint32_t modes = 1U << LIFTBLAS_MATH_STRICT;
  if (compute_capability < 80) return modes;
  modes |= 1U << LIFTBLAS_MATH_TF32;
  if (cublas_version() >= first_version_with_emulation && !environment_spoils_emulation())
    modes |= 1U << LIFTBLAS_MATH_EMULATED;
  return modes;
}

cublasStatus_t choose_emulation_strategy([[maybe_unused]] cublasHandle_t handle, [[maybe_unused]] int fp64_ratio) {
#if CUBLAS_VER_MAJOR >= 13
  // The router counts on the products that it marks being emulated, and so does the self-test.
  return cublasSetEmulationStrategy(
      handle, gains_by_emulation(fp64_ratio) ? CUBLAS_EMULATION_STRATEGY_EAGER : CUBLAS_EMULATION_STRATEGY_DEFAULT);
#else
  return CUBLAS_STATUS_SUCCESS;
#endif
}

Result run_level3(cublasHandle_t handle, cudaStream_t queue, TrmmBuffer& buffer, const liftblas_operation& operation) {
  const cublasStatus_t status = cublasSetMathMode(handle, to_cublas(math_mode(operation)));
  if (status != CUBLAS_STATUS_SUCCESS) return to_result(status);
  if (suits_level2(operation)) return to_result(run_level2(handle, operation));
  if (needs_ztrmv(operation)) return to_result(multiply_row(handle, operation));
  if (buffer.suits(operation)) return buffer.multiply(handle, queue, operation, run_typed);
  liftblas_operation whole = operation;
  if (operation.kernel == LIFTBLAS_KERNEL_TRMM) {
    whole.b = operation.c;
    whole.ldb = operation.ldc;
  }
  return to_result(run_typed(handle, whole));
}

}  // namespace liftblas::cuda
