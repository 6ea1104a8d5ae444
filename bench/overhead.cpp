// What a tiny call, or a strided copy, costs through liftblas, beyond the same call on the CPU BLAS directly.
#include <array>
#include <memory>

#include "bench/harness.hpp"

namespace liftblas::bench {
namespace {

// Many short batches in turn, so that a drifting clock speed meets both sides alike.
template <class Function, class Use>
void add_comparison(const std::string& name, const char* symbol, Use use, int batch = 2000, std::size_t rounds = 1000) {
  add_row(name, [=](benchmark::UserCounters& counters) {
    const std::array functions{reinterpret_cast<Function>(cpu_library().find(symbol)),
                               reinterpret_cast<Function>(dlsym(RTLD_DEFAULT, symbol))};
    std::array<std::vector<double>, 2> seconds;
    for (std::size_t round = 0; round < rounds; ++round) {
      const double start = now();
      for (int i = 0; i < batch; ++i) use(functions[round % 2]);
      seconds[round % 2].push_back((now() - start) / batch);
    }
    counters["direct_ns"] = median(seconds[0]) * 1e9;
    counters["extra_ns"] = (median(seconds[1]) - median(seconds[0])) * 1e9;
    counters["gain"] = median(seconds[0]) / median(seconds[1]);
    return median(seconds[1]);
  });
}

// Row by row, as NumPy does it. Only a large one is shared among threads.
void add_transposition(int rows, int cols, std::size_t rounds) {
  using P = const void*;
  const auto matrices = std::make_shared<std::vector<double>>();
  const auto transpose = [=](auto dcopy) {
    const int unit = 1;
    matrices->resize(std::size_t{2} * rows * cols, 1);
    for (int row = 0; row < rows; ++row)
      dcopy(&cols, matrices->data() + row, &rows, matrices->data() + std::size_t{1} * (rows + row) * cols, &unit);
  };
  add_comparison<void (*)(P, P, P, P, P)>("dcopy of the rows of " + std::to_string(rows) + "x" + std::to_string(cols),
                                          "dcopy_", transpose, 1, rounds);
}

constexpr int four = 4;
constexpr int stride = 1;
constexpr double alpha = 1;
constexpr double beta = 0;
const std::array<double, 16> input{1, 2, 3, 4};
std::array<double, 16> output;

}  // namespace
}  // namespace liftblas::bench

int main(int argc, char** argv) {
  using namespace liftblas::bench;
  using P = const void*;
  benchmark::Initialize(&argc, argv);
  const double* const x = input.data();
  add_comparison<void (*)(P, P, P, P, P, P, P, P, P, P, P, P, P)>("dgemm 4", "dgemm_", [x](auto dgemm) {
    dgemm("N", "N", &four, &four, &four, &alpha, x, &four, x, &four, &beta, output.data(), &four);
  });
  add_comparison<void (*)(int, int, int, int, int, int, double, P, int, P, int, double, P, int)>(
      "cblas_dgemm 4", "cblas_dgemm",
      [x](auto dgemm) { dgemm(101, 111, 111, 4, 4, 4, alpha, x, 4, x, 4, beta, output.data(), 4); });
  add_comparison<void (*)(P, P, P, P, P, P, P, P, P, P, P)>("dgemv 4", "dgemv_", [x](auto dgemv) {
    dgemv("N", &four, &four, &alpha, x, &four, x, &stride, &beta, output.data(), &stride);
  });
  add_comparison<void (*)(int, int, int, int, double, P, int, P, int, double, P, int)>(
      "cblas_dgemv 4", "cblas_dgemv",
      [x](auto dgemv) { dgemv(101, 111, 4, 4, alpha, x, 4, x, 1, beta, output.data(), 1); });
  add_comparison<double (*)(P, P, P, P, P)>("ddot 4", "ddot_", [x](auto ddot) { ddot(&four, x, &stride, x, &stride); });
  add_transposition(50, 1024, 4000);
  add_transposition(300, 2000, 400);
  add_transposition(4000, 4000, 10);
  add_transposition(8192, 8192, 6);
  return run_rows();
}
