// Whole programs in which a GPU has little to gain. bench/run times each from start to exit, on either BLAS.
#include <dlfcn.h>

#include <cstdio>
#include <random>
#include <string_view>
#include <thread>
#include <vector>

using Pointer = const void*;
extern "C" void dgemm_(Pointer, Pointer, Pointer, Pointer, Pointer, Pointer, Pointer, Pointer, Pointer, Pointer,
                       Pointer, Pointer, Pointer);

namespace {

// Its lower triangle is that of a positive definite matrix.
std::vector<double> dominant_matrix(std::size_t order) {
  std::minstd_rand random;
  std::vector<double> matrix(order * order);
  for (double& element : matrix) element = static_cast<double>(random()) * 0x1p-31;
  for (std::size_t i = 0; i < order; ++i) matrix[i + i * order] += static_cast<double>(order);
  return matrix;
}

void multiply(int order, int times) {
  const std::vector<double> a = dominant_matrix(order);
  std::vector<double> c(a.size());
  const double alpha = 1;
  const double beta = 0;
  for (int i = 0; i < times; ++i)
    dgemm_("N", "N", &order, &order, &order, &alpha, a.data(), &order, a.data(), &order, &beta, c.data(), &order);
}

// Netlib's LAPACK, since OpenBLAS's own never calls libblas.so.3.
template <class... Arguments>
void call_lapack(const char* name, Arguments... arguments) {
  void* const lapack = dlopen("/usr/lib/x86_64-linux-gnu/lapack/liblapack.so.3", RTLD_LAZY);
  if (lapack == nullptr) throw std::runtime_error(dlerror());
  reinterpret_cast<void (*)(Arguments...)>(dlsym(lapack, name))(arguments...);
}

int factor(std::string_view kind) {
  const int order = 4096;
  const int room = 128 * order;
  std::vector<double> a = dominant_matrix(order);
  std::vector<double> work(room + order);
  std::vector<int> pivots(order);
  int info = -1;
  if (kind == "lu") call_lapack("dgetrf_", &order, &order, a.data(), &order, pivots.data(), &info);
  if (kind == "cholesky") call_lapack("dpotrf_", "L", &order, a.data(), &order, &info, std::size_t{1});
  if (kind == "qr") call_lapack("dgeqrf_", &order, &order, a.data(), &order, &work[room], work.data(), &room, &info);
  if (info != 0) std::fputs("usage: bench-programs product|threads|lu|cholesky|qr\n", stderr);
  return info;
}

}  // namespace

int main(int argc, char** argv) {  // NOLINT(bugprone-exception-escape)
  const std::string_view program = argc > 1 ? argv[1] : "";
  if (program == "product") {
    multiply(1000, 1);
  } else if (program == "threads") {
    std::vector<std::jthread> threads(16);
    for (std::jthread& thread : threads) thread = std::jthread(multiply, 256, 200);
  } else {
    return factor(program);
  }
}
