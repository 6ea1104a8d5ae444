// The router against times that were recorded on real hosts. They look alike to it, but differ up to threefold.
#include <gtest/gtest.h>

#include <algorithm>
#include <map>

#include "bench/recording.hpp"
#include "blas/level3.hpp"
#include "workload/call_text.hpp"
#include "workload/lapack_text.hpp"

namespace liftblas {
namespace {

// Slow hosts, and thin calls that gain little, miss more gains.
std::size_t percent_near_best(const std::string& file) {
  const std::map<std::string, std::size_t> lower{{"held-out/random", 80}, {"level3/random-avx2", 75},
                                                 {"level3/thin", 80},     {"level3/thin-two-cores", 70},
                                                 {"lapack/h200", 85},     {"lapack/quiet", 85}};
  const auto found =
      std::ranges::find_if(lower, [&](const auto& entry) { return file.ends_with(entry.first + ".tsv"); });
  return found == lower.end() ? 90 : found->second;
}

class RecordedRoutes : public ::testing::TestWithParam<const char*> {};

TEST_P(RecordedRoutes, AreNeverSlowerThanTheCpuAndMostlyNearTheBest) {
  const std::string folder = GetParam();
  const std::vector<std::string> files = bench::recordings_in(LIFTBLAS_TEST_SOURCE "/../bench/recordings/" + folder);
  ASSERT_FALSE(files.empty());
  for (const std::string& file : files) {
    for (const bench::Recording& recording : bench::read_recordings(file)) {
      ASSERT_GE(recording.calls.size(), file.ends_with("fast-host.tsv") ? 6 : 30) << file;
      std::size_t near_best = 0;
      for (const auto& [text, cpu, gpu] : recording.calls) {
        const Situation eager{.mode = LIFTBLAS_GPU_EAGER};
        const Decision decision = folder.starts_with("lapack")
                                      ? decide(lapack::LapackCall(parse_lapack_call(text)), recording.machine(), eager)
                                      : decide(parse_call(text), recording.machine(), eager);
        const double routed = means_gpu(decision.reason) ? gpu : cpu;
        EXPECT_LE(routed, 1.1 * cpu) << text << " on " << recording.host.threads << " cores";
        near_best += routed <= 1.5 * std::min(cpu, gpu) ? 1 : 0;
      }
      EXPECT_GE(near_best * 100, recording.calls.size() * percent_near_best(file)) << file;
    }
  }
}

INSTANTIATE_TEST_SUITE_P(HeldOutOfTheFit, RecordedRoutes, ::testing::Values("level3/held-out", "lapack/held-out"));
INSTANTIATE_TEST_SUITE_P(Fitted, RecordedRoutes, ::testing::Values("level3", "lapack"));

}  // namespace
}  // namespace liftblas
