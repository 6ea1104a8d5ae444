// Each LAPACK routine on a simulated device that fails, errs or falls short.
#include <gtest/gtest.h>

#include "lapack/operation.hpp"
#include "lapack/sample.hpp"
#include "tests/scenarios/memory.hpp"
#include "tests/unit/lapack_problem.hpp"

namespace liftblas::testing {
namespace {

class LapackMishaps : public ::testing::TestWithParam<LapackRoutine> {
 protected:
  LapackMishaps() {
    options_.gpu.ring_bytes = 16 * 512;
    device_.delay = -1;
    ::testing::internal::CaptureStderr();
  }

  void TearDown() override {
    ::testing::internal::GetCapturedStderr();
    EXPECT_EQ(device_.open_devices, 0);
    EXPECT_EQ(device_.allocated_bytes, 0);
    EXPECT_EQ(device_.pinned_bytes, 0);
  }

  static std::unique_ptr<LapackProblem> make_problem(const std::string& options) {
    return std::make_unique<LapackProblem>(GetParam(), LapackShape{Type::d, options, {22, 17, 9}}, 1);
  }

  Reason run_and_check(Rig& gpu) {
    const Reason reason = problem_->run(gpu);
    EXPECT_EQ(problem_->mistake(), "");
    return reason;
  }

  // Past its self-test, with the counts at zero.
  std::unique_ptr<Rig> warm_rig() {
    device_.fail_at = device_.corrupt_at = 0;
    auto gpu = std::make_unique<Rig>(options_);
    EXPECT_EQ(run_and_check(*gpu), Reason::always);
    device_.operations = device_.computations = device_.downloaded_bytes = 0;
    return gpu;
  }

  RigOptions options_ = small_blocks();
  sim::Controls& device_ = simulated();
  ServerKeeper keeper_;
  std::unique_ptr<LapackProblem> problem_ = make_problem(GetParam().all_options(Type::d).back());
};

// The last downloads fail after earlier ones have overwritten inputs.
TEST_P(LapackMishaps, AnyDeviceOperationMayFail) {
  for (const auto& [failure, stride] :
       {std::pair{LIFTBLAS_DEVICE_FAILED, 1}, {LIFTBLAS_DEVICE_OUT_OF_MEMORY, 3}, {LIFTBLAS_DEVICE_LOST, 13}}) {
    device_.failure = failure;
    std::unique_ptr<Rig> gpu = warm_rig();
    long operation = 1;
    for (; !HasFailure(); operation += stride) {
      SCOPED_TRACE("operation " + std::to_string(operation));
      device_.operations = 0;
      device_.fail_at = operation;
      const Reason reason = run_and_check(*gpu);
      device_.fail_at = 0;
      if (device_.operations < operation) break;
      if (failure != LIFTBLAS_DEVICE_OUT_OF_MEMORY) {
        EXPECT_EQ(reason, Reason::device_error);
      }
      EXPECT_EQ(run_and_check(*gpu), failure == LIFTBLAS_DEVICE_LOST ? Reason::no_gpu : Reason::always);
      if (failure == LIFTBLAS_DEVICE_LOST) gpu = warm_rig();
    }
    EXPECT_GT(operation, 30);
  }
}

TEST_P(LapackMishaps, AnyHostAllocationMayFail) {
  options_.settings.verify = Verify::quick;
  const std::unique_ptr<Rig> gpu = warm_rig();
  long allocation = 0;
  Reason reason{};
  do {
    SCOPED_TRACE("allocation " + std::to_string(++allocation));
    reason = problem_->run(*gpu, allocation);
    EXPECT_TRUE(reason == Reason::no_memory || reason == Reason::always);
    ASSERT_EQ(problem_->mistake(), "");
  } while (problem_->has_met_failing_allocation());
  EXPECT_EQ(reason, Reason::always);
  EXPECT_GT(allocation, 20);
}

TEST_P(LapackMishaps, ACallOverTheMemoryCapIsTheCpus) {
  options_.settings.device_memory = 1024;
  Rig gpu(options_);
  gpu.start_now();
  EXPECT_EQ(run_and_check(gpu), Reason::no_memory);
}

TEST_P(LapackMishaps, WithoutASolverOnlyTriangularSolvesRun) {
  device_.missing_steps = -1;
  Rig gpu(options_);
  const std::string& stem = GetParam().stem;
  const bool only_solves = stem.ends_with("con") || stem == "potrs" || stem == "trtrs";
  EXPECT_EQ(run_and_check(gpu), only_solves ? Reason::always : Reason::no_solver);
  const Problem product({.family = Family::gemm, .type = Type::d, .m = 9, .n = 9, .k = 9}, 1);
  EXPECT_EQ(run(gpu, product.call()), Reason::always);
}

// Whichever computation goes wrong, the caller gets a right result.
TEST_P(LapackMishaps, VerifyingCatchesEachKindOfCorruption) {
  options_.settings.verify = Verify::quick;
  options_.gpu.ring_bytes = 1 << 20;
  // A unit diagonal is no part of a result, and is where one kind strikes.
  if (GetParam().stem == "trtri") problem_ = make_problem("UN");
  int alarms = 0;
  for (const sim::Corruption kind : sim::corruptions) {
    int caught = 0;
    for (long computation = 1; !HasFailure(); ++computation) {
      SCOPED_TRACE("kind " + std::to_string(kind) + ", computation " + std::to_string(computation));
      const std::unique_ptr<Rig> gpu = warm_rig();
      device_.corruption = kind;
      device_.corrupt_at = computation;
      const Reason reason = run_and_check(*gpu);
      caught += reason != Reason::always ? 1 : 0;
      alarms += reason == Reason::wrong_result ? 1 : 0;
      if (device_.computations < computation) break;
    }
    EXPECT_GT(caught, 0) << "kind " << int{kind};
  }
  EXPECT_GT(alarms, 0);
}

TEST_P(LapackMishaps, AMatrixTooLargeToTrustIsVerifiedUnaskedAndTheGpuStays) {
  options_.gpu.ring_bytes = 1 << 20;
  const std::unique_ptr<Rig> gpu = warm_rig();
  device_.corruption = sim::zeros;
  int caught = 0;
  for (long computation = 1; computation == 1 || device_.computations >= computation - 1; ++computation) {
    device_.computations = 0;
    device_.corrupt_at = computation;
    caught += problem_->run(*gpu, -1, 8) != Reason::always ? 1 : 0;
    ASSERT_EQ(problem_->mistake(), "") << "computation " << computation;
    ASSERT_FALSE(gpu->obstacle());
  }
  EXPECT_GT(caught, 0);
}

TEST_P(LapackMishaps, TheSelfTestCatchesACardThatAlwaysErrs) {
  device_.corrupt_at = 1;
  device_.corrupt_count = 1'000'000;
  Rig gpu(options_);
  EXPECT_EQ(run_and_check(gpu), Reason::no_gpu);
  EXPECT_EQ(gpu.fault(), GpuFault::wrong_result);
}

INSTANTIATE_TEST_SUITE_P(Each, LapackMishaps, ::testing::ValuesIn(lapack_routines()),
                         ::testing::PrintToStringParamName());

TEST(LapackMemoryMishaps, ACallTakesOneMoreCopyAndGivesItBack) {
  if (is_sanitized) GTEST_SKIP() << "a sanitizer holds on to freed memory";
  Rig gpu(real_blocks());
  const auto solve = [&](const lapack::Sample& sample) {
    const auto routine = lapack::maker_of(sample.arguments().symbol).on_heap(sample.arguments());
    Decision decision;
    EXPECT_TRUE(offload(gpu, lapack::LapackCall(sample.arguments(), *routine),
                        describe_host({.threads = 2}, netlib(), 2), {.mode = LIFTBLAS_GPU_ALWAYS}, decision));
  };
  constexpr double megabytes = 64;
  const lapack::Sample sample(*lapack::symbol_named("dtrtrs"), std::array<Index, 2>{8, 1 << 20});
  // This touches the slots, which stay.
  solve(sample);
  gpu.release_memory(5);
  const double before = resident_megabytes();
  for (int round = 0; round < 2; ++round) solve(sample);
  const double on_card = static_cast<double>(simulated().allocated_bytes) / (1 << 20);
  const double held = resident_megabytes() - before;
  EXPECT_LT(held - on_card, 1.25 * megabytes);
  gpu.release_memory(5);
  EXPECT_GT(held - (resident_megabytes() - before), 1.75 * megabytes);
}

}  // namespace
}  // namespace liftblas::testing
