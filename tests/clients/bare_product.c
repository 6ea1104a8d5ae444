// One checked product, by the name GEMM.
#ifndef GEMM
#define GEMM dgemm_
#endif

void GEMM(const char* trans_a, const char* trans_b, const int* m, const int* n, const int* k, const double* alpha,
          const double* a, const int* lda, const double* b, const int* ldb, const double* beta, double* c,
          const int* ldc);

int main(void) {
  enum { order = 64 };
  static double a[order * order], c[order * order];
  const int n = order;
  const double one = 1;
  for (int i = 0; i < n * n; ++i) a[i] = 2;
  GEMM("N", "N", &n, &n, &n, &one, a, &n, a, &n, &one, c, &n);
  return c[0] == 4 * order && c[n * n - 1] == 4 * order ? 0 : 1;
}
