// Asks the complex expert drivers for condition numbers, with the least workspace that LAPACK documents for that.
#include <complex.h>
#include <stdlib.h>

// NOLINTBEGIN(readability-identifier-naming)
void zgeesx_();
void zgeevx_();
// NOLINTEND(readability-identifier-naming)

enum { order = 12, area = order * order };

static double complex a[area], left[area], right[area], values[order];

static int is_stable(const double complex* value) { return creal(*value) < 0; }

// Half of its eigenvalues are stable.
static void fill(void) {
  for (int i = 0; i < area; ++i) a[i] = (i * 7 % 11 + i * 5 % 13 * I) / 100;
  for (int i = 0; i < area; i += order + 1) a[i] += 1 + i - area / 2.0;
}

int main(void) {
  const size_t letter = 1;
  const int n = order, for_schur = area / 2, for_vectors = area + 2 * order;
  int selected = 0, low = 0, high = 0, schur_info = -1, vectors_info = -1, flags[order];
  double of_values[order], of_vectors[order], scales[order], real_work[2 * order], norm = 0;
  double complex work[area + 2 * order];
  fill();
  zgeesx_("V", "S", is_stable, "B", &n, a, &n, &selected, values, right, &n, of_values, of_vectors, work, &for_schur,
          real_work, flags, &schur_info, letter, letter, letter);
  fill();
  zgeevx_("N", "V", "V", "B", &n, a, &n, values, left, &n, right, &n, &low, &high, scales, &norm, of_values, of_vectors,
          work, &for_vectors, real_work, &vectors_info, letter, letter, letter, letter);
  return schur_info == 0 && vectors_info == 0 && selected == order / 2 ? EXIT_SUCCESS : EXIT_FAILURE;
}
