// The least that the guest takes for a BLAS. It needs no library, and GEMM may be marked or given other names.
#ifndef GEMM_ATTRIBUTE
#define GEMM_ATTRIBUTE
#endif

double ddot_(const int* n, const double* x, const int* incx, const double* y, const int* incy) {
  double sum = 0;
  for (long i = 0; i < *n; ++i) sum += x[i * *incx] * y[i * *incy];
  return sum;
}

GEMM_ATTRIBUTE void dgemm_(const char* trans_a, const char* trans_b, const int* m, const int* n, const int* k,
                           const double* alpha, const double* a, const int* lda, const double* b, const int* ldb,
                           const double* beta, double* c, const int* ldc) {
  const int unit = 1, plain_a = *trans_a == 'N', plain_b = *trans_b == 'N';
  for (long col = 0; col < *n; ++col) {
    for (long row = 0; row < *m; ++row) {
      const double sum = ddot_(k, a + row * (plain_a ? 1 : *lda), plain_a ? lda : &unit, b + col * (plain_b ? *ldb : 1),
                               plain_b ? &unit : ldb);
      double* const element = c + row + col * *ldc;
      *element = *alpha * sum + (*beta == 0 ? 0 : *beta * *element);
    }
  }
}

void dtrsm_(void) { __builtin_trap(); }
