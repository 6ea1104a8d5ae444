// Code built for libblas64.so.3, as a library and as a program.
#define BLAS_INTEGER std::int64_t
#include "tests/libraries/product.hpp"

extern "C" double ddot_(const std::int64_t*, const double*, const std::int64_t*, const double*, const std::int64_t*);

extern "C" [[gnu::visibility("default")]] bool multiplies_with_wide_integers() {
  // Read as 32 bits, this length is 1 and not negative.
  const std::int64_t negative = 1 - (std::int64_t{1} << 32);
  const std::int64_t stride = 1;
  const double element = 1;
  liftblas::testing::Product product(80);
  product.run(dgemm_);
  return product.is_right() && ddot_(&negative, &element, &stride, &element, &stride) == 0;
}

int main() { return multiplies_with_wide_integers() ? 0 : 1; }
