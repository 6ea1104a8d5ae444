// Succeeds if dgeevx with vectors leaves a quasi-triangular matrix in A, as LAPACK promises.
#include <stddef.h>
#include <stdlib.h>

enum { order = 100, work_length = 100 * order };

void dgeevx_(const char* balance, const char* left, const char* right, const char* sense, const int* n, double* a,
             const int* lda, double* wr, double* wi, double* vl, const int* ldvl, double* vr, const int* ldvr, int* ilo,
             int* ihi, double* scale, double* norm, double* rconde, double* rcondv, double* work, const int* lwork,
             int* iwork, int* info, size_t, size_t, size_t, size_t);

int main(void) {
  static double a[order * order], vectors[order * order], small[5][order], work[work_length];
  static int integers[2 * order];
  const int n = order, length = work_length;
  int ilo = 0, ihi = 0, info = 0;
  double norm = 0;
  for (int i = 0; i < n * n; ++i) a[i] = drand48() - 0.5;
  dgeevx_("B", "N", "V", "N", &n, a, &n, small[0], small[1], vectors, &n, vectors, &n, &ilo, &ihi, small[2], &norm,
          small[3], small[4], work, &length, integers, &info, 1, 1, 1, 1);
  for (int col = 0; col < n; ++col) {
    for (int row = col + 2; row < n; ++row) {
      if (a[col * n + row] != 0) return 1;
    }
  }
  return info;
}
