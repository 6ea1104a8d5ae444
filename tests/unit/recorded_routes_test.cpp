// The router against times that were recorded on real hosts. They look alike to it, but differ up to threefold.
#include <gtest/gtest.h>

#include <algorithm>

#include "bench/recording.hpp"
#include "blas/level3.hpp"
#include "workload/call_text.hpp"
#include "workload/lapack_text.hpp"

namespace liftblas {
namespace {

struct Recorded {
  std::string file;
  std::size_t percent_near_best = 90;
  std::size_t least_calls = 30;
};

template <class Decide>
void expect_never_slower_and_mostly_near_the_best(const Recorded& recorded, const Decide& decide_on) {
  const std::string& file = recorded.file;
  for (const bench::Recording& recording :
       bench::read_recordings(LIFTBLAS_TEST_SOURCE "/../bench/recordings/" + file)) {
    ASSERT_GE(recording.calls.size(), recorded.least_calls) << file;
    std::size_t near_best = 0;
    for (const auto& [text, cpu, gpu] : recording.calls) {
      const double routed = means_gpu(decide_on(text, recording.machine()).reason) ? gpu : cpu;
      EXPECT_LE(routed, 1.1 * cpu) << text << " on " << recording.host.threads << " cores";
      near_best += routed <= 1.5 * std::min(cpu, gpu) ? 1 : 0;
    }
    EXPECT_GE(near_best * 100, recording.calls.size() * recorded.percent_near_best) << file;
  }
}

TEST(RecordedRoutes, OfLevelThreeAreNeverSlowerThanTheCpuAndMostlyNearTheBest) {
  // A slow host, and thin calls that gain little, miss more gains.
  for (const Recorded& file : {Recorded{"grid.tsv"},
                               {"random-quiet.tsv"},
                               {.file = "fast-host.tsv", .least_calls = 6},
                               {"random.tsv", 80},
                               {"random-avx2.tsv", 75},
                               {"thin.tsv", 80},
                               {"thin-two-cores.tsv", 70}}) {
    expect_never_slower_and_mostly_near_the_best(file, [](const std::string& text, const Machine& machine) {
      return decide(parse_call(text), machine, {.mode = LIFTBLAS_GPU_EAGER});
    });
  }
}

TEST(RecordedRoutes, OfSolversAreNeverSlowerThanTheCpuAndMostlyNearTheBest) {
  for (const Recorded& file : {Recorded{"lapack.tsv"},
                               {"lapack-large.tsv"},
                               {"lapack-two-cores.tsv"},
                               {"lapack-avx2.tsv"},
                               {"lapack-grid.tsv"},
                               {"lapack-h200.tsv", 85},
                               {"lapack-quiet.tsv", 85},
                               {"lapack-thin.tsv"},
                               {"lapack-thin-two-cores.tsv"}}) {
    expect_never_slower_and_mostly_near_the_best(file, [](const std::string& text, const Machine& machine) {
      const lapack::LapackCall problem(parse_lapack_call(text));
      return decide(problem, machine, {.mode = LIFTBLAS_GPU_EAGER});
    });
  }
}

}  // namespace
}  // namespace liftblas
