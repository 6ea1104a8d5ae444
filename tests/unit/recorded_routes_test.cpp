// The router against times that were recorded on real hosts. They look alike to it, but differ up to threefold.
#include <gtest/gtest.h>

#include <algorithm>
#include <fstream>
#include <iostream>
#include <sstream>

#include "router/router.hpp"
#include "tests/unit/machines.hpp"
#include "workload/call_text.hpp"

namespace liftblas {
namespace {

struct Times {
  std::string call;
  double cpu = 0;
  double gpu = 0;
};

struct Recording {
  Processor processor{.gigahertz = 2.7};
  std::vector<Times> calls;
};

std::vector<Recording> read_recordings() {
  std::vector<Recording> recordings;
  std::ifstream file(LIFTBLAS_TEST_SOURCE "/unit/recorded_times.tsv");
  for (std::string line; std::getline(file, line);) {
    if (line.starts_with('#')) continue;
    std::istringstream cells(line);
    Times times;
    std::getline(cells, times.call, '\t');
    if (recordings.empty()) {
      for (Recording run; cells >> run.processor.threads >> run.processor.vector_width;) recordings.push_back(run);
      continue;
    }
    for (Recording& run : recordings) {
      if (cells >> times.cpu >> times.gpu) run.calls.push_back(times);
    }
  }
  return recordings;
}

TEST(RecordedRoutes, AreNeverSlowerThanTheCpuAndMostlyNearTheBest) {
  const Card card = card_of(90, 132, 2, 80, {5, 16}, LIFTBLAS_MATH_STRICT, 1'980'000);
  const std::vector<Recording> recordings = read_recordings();
  ASSERT_FALSE(recordings.empty());
  for (const auto& [processor, calls] : recordings) {
    ASSERT_GE(calls.size(), 200U);
    const Host host = host_of(processor);
    std::size_t near_best = 0;
    for (const auto& [call, cpu, gpu] : calls) {
      const Decision decision = decide(parse_call(call), {host, {&card, 1}}, {.mode = LIFTBLAS_GPU_EAGER});
      const double routed = means_gpu(decision.reason) ? gpu : cpu;
      EXPECT_LE(routed, 1.1 * cpu) << call << " on " << processor.threads << " cores";
      near_best += routed <= 1.3 * std::min(cpu, gpu) ? 1 : 0;
    }
    std::cout << processor.threads << " cores: " << near_best << " of " << calls.size() << " within 1.3x\n";
    EXPECT_GE(near_best * 100, calls.size() * 95);
  }
}

}  // namespace
}  // namespace liftblas
