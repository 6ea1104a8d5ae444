// The eigenvalue, SVD and least-squares drivers on a simulated device that errs.
#include <gtest/gtest.h>

#include "lapack/operation.hpp"
#include "lapack/sample.hpp"
#include "tests/unit/rig.hpp"

namespace liftblas::testing {
namespace {

constexpr Index order = 12;
constexpr Index tall = 30;

struct Output {
  int position;
  Index rows = order;
  Index cols = 0;  // 0 for a vector
};

struct Driver {
  std::string name;
  std::string options;
  std::vector<Index> sizes;
  std::vector<int> scaled_inputs;
  std::vector<Output> outputs;
};

std::ostream& operator<<(std::ostream& stream, const Driver& driver) {
  return stream << driver.name << driver.options << driver.sizes[0];
}

template <class Visit>
void for_each_element(const HostBlock& block, const Visit& visit) {
  for (Index i = 0; i < block.rows * block.cols; ++i)
    visit(*reinterpret_cast<double*>(block.at(i % block.rows, i / block.rows)));
}

class LapackSpectraMishaps : public ::testing::TestWithParam<Driver> {
 protected:
  // Of each output, since a vector's sign is free.
  using Magnitudes = std::vector<std::vector<double>>;

  LapackSpectraMishaps() {
    options_.gpu.ring_bytes = 1 << 20;
    device_.delay = -1;
    ::testing::internal::CaptureStderr();
  }

  void TearDown() override { ::testing::internal::GetCapturedStderr(); }

  // Empty if the call is left to the CPU.
  Magnitudes results_on(Rig& gpu, double scale, double factor_of_first = 1) {
    const Driver& driver = GetParam();
    const lapack::Sample sample(*lapack::symbol_named(driver.name), driver.sizes, driver.options);
    const lapack::Arguments& arguments = sample.arguments();
    for (const int position : driver.scaled_inputs)
      for_each_element(arguments.matrix(position, driver.sizes[0], order), [&](double& element) { element *= scale; });
    *static_cast<double*>(arguments.address(driver.scaled_inputs[0])) *= factor_of_first;
    const auto routine = lapack::maker_of(arguments.symbol).on_heap(arguments);
    const Host host = describe_host({.threads = 2}, netlib(), 2);
    Decision decision;
    if (!offload(gpu, lapack::LapackCall(arguments, *routine), host, {.mode = LIFTBLAS_GPU_ALWAYS}, decision))
      return {};
    Magnitudes results;
    for (const auto& [position, rows, cols] : driver.outputs) {
      results.emplace_back();
      for_each_element(cols == 0 ? arguments.vector(position, rows) : arguments.matrix(position, rows, cols),
                       [&](double element) { results.back().push_back(std::abs(element)); });
    }
    return results;
  }

  // Whichever computation goes wrong, the GPU's result is the right one or is not used.
  void expect_no_wrong_result(sim::Corruption kind, double scale) {
    Magnitudes expected;
    for (long computation = 1; !HasFailure(); ++computation) {
      SCOPED_TRACE("kind " + std::to_string(kind) + ", computation " + std::to_string(computation));
      device_.corrupt_at = 0;
      Rig gpu(options_);
      if (computation == 1) expected = results_on(gpu, scale);
      // Past the self-test, and what is stale must not happen to be right.
      ASSERT_FALSE(expected.empty() || results_on(gpu, scale, 2).empty());
      device_.computations = 0;
      device_.corruption = kind;
      device_.corrupt_at = computation;
      const Magnitudes actual = results_on(gpu, scale);
      for (std::size_t output = 0; output < actual.size(); ++output) {
        const double largest = std::ranges::max(expected[output]);
        for (std::size_t i = 0; i < actual[output].size(); ++i)
          ASSERT_NEAR(actual[output][i], expected[output][i], 1e-9 * largest) << "output " << output;
      }
      if (device_.computations >= computation) continue;
      EXPECT_GT(computation, 1);
      EXPECT_FALSE(actual.empty());
      return;
    }
  }

 private:
  RigOptions options_ = small_blocks();
  sim::Controls& device_ = simulated();
  ServerKeeper keeper_;
};

TEST_P(LapackSpectraMishaps, EachKindOfCorruptionIsCaughtByDefault) {
  for (const sim::Corruption kind : sim::corruptions) expect_no_wrong_result(kind, 1);
}

TEST_P(LapackSpectraMishaps, TheChecksStillJudgeWhereFourthPowersLeaveTheRange) {
  for (const double scale : {0x1p300, 0x1p-300}) expect_no_wrong_result(sim::missing_panel, scale);
}

std::vector<Driver> drivers() {
  return {{"dsyevd", "VL", {order}, {4}, {{6}, {4, order, order}}},
          {"dsyevr", "VAU", {order}, {5}, {{13}, {14, order, order}}},
          {"dsygvd", "VL", {order}, {5}, {{9}, {5, order, order}}},
          {"dgeev", "NV", {order}, {4}, {{6}, {10, order, order}}},
          {"dgesdd", "S", {tall, order}, {4}, {{6}, {7, tall, order}, {9, order, order}}},
          {"dgesvd", "SN", {order, order}, {5}, {{7}, {8, order, order}}},
          {"dgesvd", "NS", {order, order}, {5}, {{7}, {10, order, order}}},
          {"dgelsd", "", {order, order, order}, {4, 6}, {{8}, {6, order, order}}},
          {"dgelsd", "", {tall, order, order}, {4, 6}, {{8}, {6, order, order}}}};
}

INSTANTIATE_TEST_SUITE_P(Each, LapackSpectraMishaps, ::testing::ValuesIn(drivers()),
                         ::testing::PrintToStringParamName());

}  // namespace
}  // namespace liftblas::testing
