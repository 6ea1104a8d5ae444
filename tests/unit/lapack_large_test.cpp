// LU, Cholesky and QR, and what follows them, where a matrix is too large for a copy or for the card, or is emulated.
#include <gtest/gtest.h>

#include "tests/unit/lapack_problem.hpp"

namespace liftblas::testing {
namespace {

constexpr lapack::Limits in_small_blocks{.of_parts = {.granule = 16, .smallest_block_bytes = 2048}};

lapack::Effort effort_of(const LapackRoutine& routine) {
  return lapack::EffortCosts({{routine.row, routine.double_type()}, std::array<Index, 1>{9}}).effort();
}

// Fails each device operation in turn, or each so many.
void sweep_failures(LapackProblem& problem, const RigOptions& options, lapack::Limits limits, long stride) {
  sim::Controls& device = simulated();
  device.delay = -1;
  const ServerKeeper keeper;
  auto gpu = std::make_unique<Rig>(options);
  ASSERT_EQ(problem.run(*gpu, -1, limits), Reason::always);
  ::testing::internal::CaptureStderr();
  for (long operation = 1, count = 1; operation <= count && !::testing::Test::HasFailure(); operation += stride) {
    device.operations = 0;
    device.fail_at = operation;
    problem.run(*gpu, -1, limits);
    EXPECT_EQ(problem.mistake(), "") << "operation " << operation;
    device.fail_at = device.operations = 0;
    EXPECT_EQ(problem.run(*gpu, -1, limits), Reason::always);
    count = device.operations;
  }
  ::testing::internal::GetCapturedStderr();
}

class LapackInParts : public ::testing::TestWithParam<LapackRoutine> {
 protected:
  // Room for 64 columns of the longest side.
  static RigOptions cramped(Type type, Index longest) {
    RigOptions options = real_blocks(66 * longest * element_size(type));
    simulated().delay = -1;
    return options;
  }
};

TEST_P(LapackInParts, IsNetlibsWithEveryOptionAndType) {
  std::uint64_t seed = 0;
  for (const Type type : GetParam().types()) {
    Rig gpu(cramped(type, 131));
    for (const std::string& options : GetParam().all_options(type)) {
      const std::array<Index, 3> sizes =
          ++seed % 2 == 0 ? std::array<Index, 3>{131, 85, 75} : std::array<Index, 3>{90, 131, 70};
      const bool is_left_to_lapack = GetParam().name() == "gels" && (options != "N" || sizes[0] < sizes[1]);
      LapackProblem problem(GetParam(), {type, options, sizes}, seed);
      const Reason reason = problem.run(gpu, -1, in_small_blocks);
      EXPECT_TRUE(reason == (is_left_to_lapack ? Reason::no_memory : Reason::always)) << problem.text();
      ASSERT_EQ(problem.mistake(), "");
    }
  }
}

TEST_P(LapackInParts, GetsPastFailuresOfTheCard) {
  if (on_real_gpu()) GTEST_SKIP();
  LapackProblem problem(GetParam(), {Type::d, "", {90, 80, 70}}, 1);
  sweep_failures(problem, cramped(Type::d, 90), in_small_blocks, 41);
}

TEST_P(LapackInParts, HasLapacksInfoForAZeroPivot) {
  if (GetParam().name().find("qr") != std::string::npos || GetParam().name().ends_with("etrs") ||
      GetParam().name() == "potrs")
    return;
  LapackProblem problem(
      GetParam(), {Type::d, "", {120, 110, 3}}, 1, [](Name operand, Index row, Index col, Number value) {
        return operand == lapack::A && (col == 97 || (row == 97 && GetParam().name().starts_with("po"))) ? 0 : value;
      });
  Rig gpu(cramped(Type::d, 120));
  problem.run(gpu, -1, in_small_blocks);
  EXPECT_EQ(problem.info(), 98);
}

TEST_P(LapackInParts, GoesByEmulatedProductsOnTheCard) {
  RigOptions options = real_blocks();
  options.settings.math = LIFTBLAS_MATH_EMULATED;
  options.settings.trace = true;
  simulated().math_modes = 7;
  simulated().delay = -1;
  Rig gpu(options);
  const std::vector<std::string> all = GetParam().all_options(Type::d);
  const bool is_product = GetParam().name() == "ormqr";
  LapackProblem problem(GetParam(),
                        {Type::d,
                         GetParam().name() == "gels" ? "N" : all.back(),
                         {is_product ? 270 : 530, is_product || GetParam().name().find("tr") == 0 ? 270 : 520, 260}},
                        1);
  ::testing::internal::CaptureStderr();
  const Reason reason = problem.run(gpu);
  EXPECT_NE(::testing::internal::GetCapturedStderr().find("math=emulated"), std::string::npos);
  ASSERT_EQ(reason, Reason::always);
  EXPECT_EQ(problem.mistake(), "");
}

INSTANTIATE_TEST_SUITE_P(Each, LapackInParts, ::testing::ValuesIn(lapack_routines([](const LapackRoutine& routine) {
                           return effort_of(routine).is_of_products;
                         })),
                         ::testing::PrintToStringParamName());

class LapackWithoutCopy : public ::testing::TestWithParam<LapackRoutine> {};

// With the smaller ring a column is longer than a slice.
TEST_P(LapackWithoutCopy, IsFinishedByTheCpuAfterAnyColumn) {
  if (on_real_gpu()) GTEST_SKIP();
  for (const std::string& letters : GetParam().all_options(Type::z)) {
    for (const auto& [ring_bytes, sizes] :
         {std::pair<Index, std::array<Index, 3>>{16 * 512, {9, 14}}, {16 * 256, {18, 11}}}) {
      RigOptions options = small_blocks();
      options.gpu.ring_bytes = ring_bytes;
      LapackProblem problem(GetParam(), {Type::z, letters, sizes}, 1);
      sweep_failures(problem, options, {.least_large_bytes = 0}, ring_bytes == 16 * 512 ? 1 : 3);
    }
  }
}

TEST_P(LapackWithoutCopy, LeavesASingularMatrixWholeToTheCpu) {
  LapackProblem problem(GetParam(), {Type::d, "", {40, 40}}, 1, [](Name operand, Index row, Index col, Number value) {
    return operand == lapack::A && std::max(row, col) == 39 ? value * (GetParam().name() == "geqrf" ? 1e-170 : 0)
                                                            : value;
  });
  Rig gpu(small_blocks());
  EXPECT_TRUE(lies_in_data(problem.run(gpu, -1, {.least_large_bytes = 0})));
  EXPECT_EQ(problem.mistake(), "");
}

INSTANTIATE_TEST_SUITE_P(Each, LapackWithoutCopy, ::testing::ValuesIn(lapack_routines([](const LapackRoutine& routine) {
                           return effort_of(routine).can_resume;
                         })),
                         ::testing::PrintToStringParamName());

}  // namespace
}  // namespace liftblas::testing
