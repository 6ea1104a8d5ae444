// The times that `liftblas tune` takes on a machine that other programs disturb.
#include <gtest/gtest.h>

#include "workload/workload.hpp"

namespace liftblas {
namespace {

std::optional<double> time_from(const std::vector<double>& samples, bool on_gpu, double shortest) {
  std::size_t taken = 0;
  return time_to_route_by([&] { return samples.at(taken++); }, on_gpu, shortest);
}

TEST(TimeToRouteBy, IsTheUndisturbedOneOnTheCpuAndTheUsualOneOnTheGpu) {
  EXPECT_EQ(time_from({0.9, 0.5, 0.7, 0.05, 0.8}, false, 0.04), 0.05);
  EXPECT_EQ(time_from({0.9, 0.5, 0.7, 0.05, 0.8}, true, 0.04), 0.7);
}

TEST(TimeToRouteBy, IsNoneForAQuickCallThatWasHeldUpAtFirst) {
  EXPECT_EQ(time_from({0.2, 0.1, 0.3, 0.001}, false, 0.04), std::nullopt);
}

TEST(TimeToRouteBy, TakesMoreSamplesOfAShortCall) {
  EXPECT_EQ(time_from({0.04, 0.04, 0.04, 0.04, 0.04, 0.01, 0.05}, false, 0), 0.01);
}

}  // namespace
}  // namespace liftblas
