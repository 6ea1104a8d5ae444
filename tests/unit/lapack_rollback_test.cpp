// Every routine of the table on a device and a host that fail at each point in turn. The call is then either whole, or
// leaves its inputs as they were, so that making it again gives the right result.
#include <gtest/gtest.h>

#include <bit>

#include "tests/unit/allocations.hpp"
#include "tests/unit/rig.hpp"
#include "workload/lapack_text.hpp"

namespace liftblas::testing {
namespace {

class LapackRollback : public ::testing::TestWithParam<std::size_t> {
 protected:
  static constexpr Index order = 8;

  LapackRollback() { device_.delay = -1; }

  // `arm` prepares a fault, and `has_struck` tells afterwards whether the call got so far.
  void sweep(const std::function<void(long)>& arm, const std::function<bool()>& has_struck) {
    Rig gpu(options_);
    const liftblas::LapackProblem healthy(shape_, lapack::Sample::Data::filled);
    ASSERT_TRUE(attempt(gpu, healthy));
    const std::vector<double> expected = outputs_of(healthy);
    long point = 1, rollbacks = 0;
    for (bool goes_on = true; goes_on && !HasFailure(); ++point) {
      SCOPED_TRACE("point " + std::to_string(point));
      const liftblas::LapackProblem problem(shape_, lapack::Sample::Data::filled);
      arm(point);
      const bool is_whole = attempt(gpu, problem);
      goes_on = has_struck();
      rollbacks += is_whole ? 0 : 1;
      ASSERT_TRUE(is_whole || attempt(gpu, problem));
      const std::vector<double> actual = outputs_of(problem);
      for (std::size_t i = 0; i < actual.size(); ++i) {
        // Some are integers.
        const bool is_same = std::bit_cast<std::uint64_t>(actual[i]) == std::bit_cast<std::uint64_t>(expected[i]);
        ASSERT_TRUE(is_same || (is_whole && std::abs(actual[i] - expected[i]) < 1e-9)) << "number " << i;
      }
    }
    EXPECT_GT(rollbacks, point / 2);
  }

  RigOptions options_ = small_blocks();
  sim::Controls& device_ = simulated();

 private:
  bool attempt(Rig& gpu, const liftblas::LapackProblem& problem) const {
    Decision decision;
    return offload(gpu, problem.call(), host_, {.mode = LIFTBLAS_GPU_ALWAYS}, decision);
  }

  static std::vector<double> outputs_of(const liftblas::LapackProblem& problem) {
    const lapack::Signature signature = problem.arguments().symbol.signature();
    std::vector<double> numbers;
    for (int position = 1; const char letter : signature.text()) {
      const auto* const start = static_cast<const double*>(problem.arguments().address(position++));
      numbers.insert(numbers.end(), start, start + (letter == 'a' ? order * order : letter == 'v' ? order : 0));
    }
    return numbers;
  }

  Host host_ = describe_host({.threads = 2}, netlib(), 2);
  liftblas::LapackShape shape_ = make_shape({GetParam(), Type::d}, std::array{order});
};

TEST_P(LapackRollback, AfterAnyDeviceOperationFails) {
  const auto arm = [&](long operation) {
    device_.operations = 0;
    device_.fail_at = operation;
  };
  sweep(arm, [&] { return device_.operations >= device_.fail_at.exchange(0); });
}

TEST_P(LapackRollback, AfterAnyHostAllocationFails) {
  sweep([](long allocation) { allocations_left_to_all = allocation; },
        [] { return allocations_left_to_all.exchange(-1) <= 0; });
}

INSTANTIATE_TEST_SUITE_P(Each, LapackRollback, ::testing::Range<std::size_t>(0, lapack::stems.size()),
                         [](const auto& info) { return std::string(lapack::stems[info.param].real_name); });

}  // namespace
}  // namespace liftblas::testing
