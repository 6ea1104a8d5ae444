// What a tiny call costs through liftblas, beyond the same call on the CPU BLAS directly.
#include <array>

#include "bench/harness.hpp"

namespace liftblas::bench {
namespace {

// Many short batches in turn, so that a drifting clock speed meets both sides alike.
template <class Function, class Use>
void add_comparison(const std::string& name, const char* symbol, Use use) {
  add_row(name, [=](benchmark::UserCounters& counters) {
    const std::array functions{reinterpret_cast<Function>(cpu_library().find(symbol)),
                               reinterpret_cast<Function>(dlsym(RTLD_DEFAULT, symbol))};
    constexpr int batch = 2000;
    std::array<std::vector<double>, 2> seconds;
    for (std::size_t round = 0; round < 1000; ++round) {
      const double start = now();
      for (int i = 0; i < batch; ++i) use(functions[round % 2]);
      seconds[round % 2].push_back((now() - start) / batch);
    }
    counters["direct_ns"] = median(seconds[0]) * 1e9;
    counters["extra_ns"] = (median(seconds[1]) - median(seconds[0])) * 1e9;
    return median(seconds[1]);
  });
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
  add_comparison<double (*)(P, P, P, P, P)>("ddot 4", "ddot_", [x](auto ddot) { ddot(&four, x, &stride, x, &stride); });
  return run_rows();
}
