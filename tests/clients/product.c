/* Valid as C and as C++. */
#include <cblas.h>
#include <liftblas.h>

int main(void) {
  const double a[] = {1, 2, 3, 4};
  double c[4];
  cblas_dgemm(CblasRowMajor, CblasNoTrans, CblasNoTrans, 2, 2, 2, 1, a, 2, a, 2, 0, c, 2);
  return c[1] == 10 && c[2] == 15 && liftblas_version()[0] != '\0' ? 0 : 1;
}
