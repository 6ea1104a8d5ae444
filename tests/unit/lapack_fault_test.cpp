// Each LAPACK routine on a simulated device that fails, errs or falls short.
#include <gtest/gtest.h>

#include "lapack/operation.hpp"
#include "lapack/sample.hpp"
#include "system/files.hpp"
#include "tests/scenarios/memory.hpp"
#include "tests/unit/lapack_problem.hpp"
#include "workload/call_text.hpp"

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

  // A spectral routine has many times the steps of another, and its usual options ask for the vectors that are unique.
  static std::unique_ptr<LapackProblem> make_problem(const std::string& options,
                                                     const LapackProblem::Change& change = {}) {
    const std::array<Index, 3> sizes =
        GetParam().is_spectral() ? std::array<Index, 3>{12, 7, 3} : std::array<Index, 3>{22, 17, 9};
    return std::make_unique<LapackProblem>(GetParam(), LapackShape{GetParam().double_type(), options, sizes}, 1,
                                           change);
  }

  // Whichever computation goes wrong, the caller gets a right result. Returns each one's route.
  std::vector<Reason> corrupt_each_computation(sim::Corruption kind, Index most_trusted_elements = INT32_MAX) {
    options_.gpu.ring_bytes = 1 << 20;
    std::vector<Reason> reasons;
    std::unique_ptr<Rig> gpu = warm_rig();
    for (long computation = 1; !HasFailure(); ++computation) {
      SCOPED_TRACE("kind " + std::to_string(kind) + ", computation " + std::to_string(computation));
      // What is stale must not happen to be right.
      device_.corrupt_at = 0;
      other_problem_->run(*gpu);
      device_.computations = 0;
      device_.corruption = kind;
      device_.corrupt_at = computation;
      reasons.push_back(problem_->run(*gpu, -1, {most_trusted_elements}));
      // It may be the choice of signs that goes wrong.
      EXPECT_EQ(problem_->mistake(GetParam().is_spectral()), "");
      if (device_.computations < computation) {
        EXPECT_EQ(reasons.back(), Reason::always);
        break;
      }
      if (gpu->obstacle()) gpu = (gpu.reset(), warm_rig());
    }
    return reasons;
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

  // A sweep's time grows with the square of a script's length, so that of the longest ones is sampled.
  static long coarseness() {
    if (environment("LIFTBLAS_TEST_ALL") == "1" || !GetParam().is_spectral()) return 1;
    return GetParam().name().starts_with("gg") ? 11 : GetParam().name().starts_with("gee") ? 5 : 2;
  }

  RigOptions options_ = small_blocks();
  sim::Controls& device_ = simulated();
  ServerKeeper keeper_;
  std::string letters_ = GetParam().is_spectral() ? "" : GetParam().all_options(Type::d).back();
  std::unique_ptr<LapackProblem> problem_ = make_problem(letters_);
  std::unique_ptr<LapackProblem> other_problem_ =
      make_problem(letters_, [](Name name, Index row, Index col, Number value) {
        return name == lapack::A && row + col <= 1 ? value * 1.25 : value;
      });
};

// The last downloads fail after earlier ones have overwritten inputs.
TEST_P(LapackMishaps, AnyDeviceOperationMayFail) {
  for (const auto& [failure, stride] :
       {std::pair{LIFTBLAS_DEVICE_FAILED, 1}, {LIFTBLAS_DEVICE_OUT_OF_MEMORY, 3}, {LIFTBLAS_DEVICE_LOST, 13}}) {
    device_.failure = failure;
    std::unique_ptr<Rig> gpu = warm_rig();
    long operation = 1;
    for (; !HasFailure(); operation += stride * coarseness()) {
      SCOPED_TRACE("operation " + std::to_string(operation));
      device_.operations = 0;
      device_.fail_at = operation;
      const Reason reason = run_and_check(*gpu);
      device_.fail_at = 0;
      if (device_.operations < operation) break;
      // An iteration that fails is taken for one that does not converge.
      if (failure == LIFTBLAS_DEVICE_LOST || (failure == LIFTBLAS_DEVICE_FAILED && !GetParam().is_spectral())) {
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
    SCOPED_TRACE("allocation " + std::to_string(allocation += coarseness()));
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

TEST_P(LapackMishaps, WithoutASolverOnlyRoutinesThatNeedNoneRun) {
  device_.missing_steps = -1;
  Rig gpu(options_);
  const std::string_view name = GetParam().name();
  const bool needs_none = name.ends_with("con") || name.starts_with("tr") || name.ends_with("trs") ||
                          name.ends_with("tri") || name == "pstrf" || name == "gemqrt" ||
                          (!GetParam().is_spectral() && (name.starts_with("sy") || name.starts_with("he")));
  EXPECT_EQ(run_and_check(gpu), needs_none ? Reason::always : Reason::no_solver);
  const Problem product(parse_call("dgemm 9"), 1);
  EXPECT_EQ(run(gpu, product.call()), Reason::always);
}

// A spectral result is checked by default, and one that fails its check is no fault of the card's.
TEST_P(LapackMishaps, EachKindOfCorruptionIsCaught) {
  if (!GetParam().is_spectral()) options_.settings.verify = Verify::quick;
  // A unit diagonal is no part of a result, and is where one kind strikes.
  if (GetParam().name() == "trtri") problem_ = make_problem("UN");
  std::size_t alarms = 0;
  for (const sim::Corruption kind : sim::corruptions) {
    const std::vector<Reason> reasons = corrupt_each_computation(kind);
    EXPECT_LT(std::ranges::count(reasons, Reason::always), std::ssize(reasons)) << "kind " << int{kind};
    alarms += std::ranges::count(reasons, Reason::wrong_result);
  }
  EXPECT_EQ(alarms == 0, GetParam().is_spectral());
}

TEST_P(LapackMishaps, AMatrixTooLargeToTrustIsVerifiedUnaskedAndTheGpuStays) {
  const std::vector<Reason> reasons = corrupt_each_computation(sim::zeros, 8);
  EXPECT_LT(std::ranges::count(reasons, Reason::always), std::ssize(reasons));
  EXPECT_EQ(std::ranges::count(reasons, Reason::wrong_result), 0);
}

TEST_P(LapackMishaps, TheSelfTestCatchesACardThatAlwaysErrs) {
  device_.corrupt_at = 1;
  device_.corrupt_count = 1'000'000;
  Rig gpu(options_);
  EXPECT_EQ(run_and_check(gpu), Reason::no_gpu);
  EXPECT_EQ(gpu.fault(), GpuFault::wrong_result);
}

INSTANTIATE_TEST_SUITE_P(Each, LapackMishaps,
                         ::testing::ValuesIn(lapack_routines([](const LapackRoutine&) { return true; })),
                         ::testing::PrintToStringParamName());

class LapackSpectralMishaps : public LapackMishaps {};

TEST_P(LapackSpectralMishaps, TheChecksStillJudgeWhereFourthPowersLeaveTheRange) {
  for (const double scale : {0x1p300, 0x1p-300}) {
    problem_ = make_problem("", [&](Name name, Index, Index, Number value) {
      return name == lapack::A || GetParam().name() == "gelsd" ? value * scale : value;
    });
    corrupt_each_computation(sim::missing_panel);
  }
}

// A square matrix takes no QR factorisation first, and then each side's vectors are checked in a way of their own.
TEST_P(LapackSpectralMishaps, OtherJobsAndSquareMatricesAreCheckedToo) {
  const bool is_svd = GetParam().name() == "gesvd";
  for (const char* const options :
       is_svd ? std::vector{"SN", "NS"} : std::vector{GetParam().name() == "geev" ? "NN" : "N"}) {
    problem_ = std::make_unique<LapackProblem>(GetParam(), LapackShape{Type::d, options, {9, 9, 9}}, 1);
    for (const sim::Corruption kind : sim::corruptions) corrupt_each_computation(kind);
  }
}

INSTANTIATE_TEST_SUITE_P(Each, LapackSpectralMishaps,
                         ::testing::Values(lapack_routine("syevr"), lapack_routine("sygvd"), lapack_routine("geev"),
                                           lapack_routine("gesvd"), lapack_routine("gelsd")),
                         ::testing::PrintToStringParamName());

TEST(LapackMemoryMishaps, ACallTakesOneMoreCopyAndGivesItBack) {
  if (is_sanitized) GTEST_SKIP() << "a sanitizer holds on to freed memory";
  Rig gpu(real_blocks());
  const auto solve = [&](const lapack::Sample& sample) {
    Decision decision;
    EXPECT_TRUE(offload(gpu, lapack::LapackCall(sample.arguments()), describe_host({.threads = 2}, netlib(), 2),
                        {.mode = LIFTBLAS_GPU_ALWAYS}, decision));
  };
  constexpr double megabytes = 64;
  const lapack::Sample sample({*lapack::symbol_named("dtrtrs"), std::array<Index, 2>{8, 1 << 20}});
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
