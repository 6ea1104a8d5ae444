// The router against times that were recorded on real hosts. They look alike to it, but differ up to threefold.
#include <gtest/gtest.h>

#include <algorithm>

#include "bench/recording.hpp"
#include "blas/level3.hpp"
#include "workload/call_text.hpp"
#include "workload/lapack_text.hpp"

namespace liftblas {
namespace {

template <class Decide>
void expect_never_slower_and_mostly_near_the_best(const std::string& file, const Decide& decide_on) {
  for (const bench::Recording& recording :
       bench::read_recordings(LIFTBLAS_TEST_SOURCE "/../bench/recordings/" + file)) {
    ASSERT_GE(recording.calls.size(), 30U);
    std::size_t near_best = 0;
    for (const auto& [text, cpu, gpu] : recording.calls) {
      const double routed = means_gpu(decide_on(text, recording.machine()).reason) ? gpu : cpu;
      EXPECT_LE(routed, 1.1 * cpu) << text << " on " << recording.host.threads << " cores";
      near_best += routed <= 1.5 * std::min(cpu, gpu) ? 1 : 0;
    }
    EXPECT_GE(near_best * 100, recording.calls.size() * 90) << file;
  }
}

TEST(RecordedRoutes, OfLevelThreeAreNeverSlowerThanTheCpuAndMostlyNearTheBest) {
  for (const char* file : {"grid.tsv", "random.tsv"}) {
    expect_never_slower_and_mostly_near_the_best(file, [](const std::string& text, const Machine& machine) {
      return decide(parse_call(text), machine, {.mode = LIFTBLAS_GPU_EAGER});
    });
  }
}

TEST(RecordedRoutes, OfSolversAreNeverSlowerThanTheCpuAndMostlyNearTheBest) {
  for (const char* file : {"lapack.tsv", "lapack-large.tsv", "lapack-two-cores.tsv"}) {
    expect_never_slower_and_mostly_near_the_best(file, [](const std::string& text, const Machine& machine) {
      const LapackProblem problem(parse_shape(text), lapack::Sample::Data::none);
      return decide(problem.call(), machine, {.mode = LIFTBLAS_GPU_EAGER});
    });
  }
}

}  // namespace
}  // namespace liftblas
