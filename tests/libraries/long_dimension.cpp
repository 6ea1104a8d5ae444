// `long-dimension k` or `m` makes that dimension of a call to libblas64.so.3 pass 2^31. The inputs are address space
// that is zero but for its ends, so only `m` needs memory: 8 GiB.
#define CBLAS_INT int64_t
#include <sys/mman.h>

#include "cblas.h"

int main(int argc, char** argv) {
  constexpr int64_t length = (int64_t{1} << 31) + 5;
  const auto vector = [] {
    void* memory = mmap(nullptr, length * sizeof(float), PROT_READ | PROT_WRITE,
                        MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    madvise(memory, length * sizeof(float), MADV_HUGEPAGE);
    return static_cast<float*>(memory);
  };
  float* const x = vector();
  float* const y = vector();
  x[0] = 3;
  x[length - 1] = 4;
  if (argc > 1 && argv[1][0] == 'm') {
    cblas_sgemm(CblasColMajor, CblasNoTrans, CblasNoTrans, length, 1, 1, 1, x, length, x, 1, 0, y, length);
    return y[0] == 9 && y[length / 2] == 0 && y[length - 1] == 12 ? 0 : 1;
  }
  cblas_sgemm(CblasColMajor, CblasTrans, CblasNoTrans, 1, 1, length, 1, x, length, x, length, 0, y, 1);
  return y[0] == 25 ? 0 : 1;
}
