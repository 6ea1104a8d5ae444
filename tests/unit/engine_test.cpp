// Planner and engine against Netlib. These run on the simulated device, and under the label gpu on the real one.
#include <gtest/gtest.h>

#include "blas/kernel.hpp"
#include "tests/unit/rig.hpp"
#include "workload/call_text.hpp"

namespace liftblas::testing {
namespace {

void expect_right_on_gpu(Rig& gpu, const Call& shape, std::uint64_t seed, int threads = 2) {
  const Problem problem(shape, seed);
  ASSERT_STREQ(name_of(run(gpu, problem.call(), threads)), "always") << describe(shape) << ": " << gpu.state_text();
  ASSERT_EQ(problem.mistake(), "");
}

void expect_random_calls_right(const RigOptions& options, int rounds, Index largest) {
  Rig gpu(options);
  Random random(static_cast<std::uint64_t>(options.settings.device_memory + largest));
  for (int round = 0; round < rounds; ++round) {
    for (const Routine routine : all_routines) {
      ASSERT_NO_FATAL_FAILURE(expect_right_on_gpu(gpu, random_call(random, routine, largest), random(), 1 + round % 5));
    }
  }
}

TEST(Engine, RandomCallsInManyBlocks) { expect_random_calls_right(small_blocks(), 24, 80); }

TEST(Engine, RandomCallsThatAreBoundByTheCard) {
  for (const Index memory_bytes : {0, 60 << 10})
    expect_random_calls_right(with_slow_card(small_blocks(memory_bytes)), 12, 80);
}

TEST(Engine, RandomCallsLargerThanTheCard) {
  for (const Index kibibytes : {12, 40, 120}) expect_random_calls_right(small_blocks(kibibytes << 10), 6, 64);
}

TEST(Engine, RandomCallsWithTheRealBlockSizes) {
  expect_random_calls_right(real_blocks(), 1, on_real_gpu() ? 700 : 200);
}

TEST(Engine, CallsUnderTheLeastCap) {
  Rig gpu(real_blocks(16 << 20));
  for (const char* text :
       {"dgemm 1700x1500x9 beta=2", "zgemm 40x30x40000 CN", "dsyrk 2200x7 UN beta=2", "dsyr2k 24x60000 LT",
        "dsymm 2100x6 LU", "zhemm 5x1300 RL", "dtrmm 2100x5 LLNN", "dtrsm 6x2100 RUTN", "dtrsm 12x200000 LLNU"}) {
    expect_right_on_gpu(gpu, parse_call(text), 1);
    EXPECT_LE(gpu.reserved_bytes(), 16 << 20);
  }
}

TEST(Engine, OneRowTimesAComplexTriangle) {
  Rig gpu(real_blocks());
  Random random(1);
  for (const char* text : {"ztrmm 1x300 RUNN", "ztrmm 1x300 RLTU", "ztrmm 1x300 RLCN", "ztrmm 513x512 RUCU"}) {
    Call call = parse_call(text);
    call.alpha = {0.5, -2};
    expect_right_on_gpu(gpu, call, random());
  }
}

// The CUDA module copies their blocks aside, the long ones in parts.
TEST(Engine, ProductsWithLargerTriangles) {
  Rig gpu(real_blocks());
  for (const char* text : {"strmm 129x700 LUNU", "ctrmm 300x257 RLCN", "dtrmm 140x40001 LLTN", "ztrmm 20001x130 RUNU"})
    expect_right_on_gpu(gpu, parse_call(text), 3);
}

TEST(Engine, OneDimensionInTheMillions) {
  Rig gpu(real_blocks());
  for (const char* text :
       {"sgemm 5000000x1x2", "sgemm 1x5000000x2 NT", "dgemm 2x1x5000000 TN", "strsm 5000000x2 RLNN"}) {
    expect_right_on_gpu(gpu, parse_call(text), 2);
  }
}

TEST(Engine, ALongProductWithOneColumnIsCutAndAppliesBetaOnce) {
  for (const char* text : {"dgemm 2x1x5000000 TN beta=2", "dgemm 5000000x1x2 TN beta=2", "dgemm 1x5000000x2 beta=2"}) {
    EXPECT_EQ(kernel_steps(parse_call(text), {}, {}, {}, {}).size(), 3U) << text;
    Rig gpu(real_blocks());
    expect_right_on_gpu(gpu, parse_call(text), 2);
  }
}

TEST(Engine, AThinResultsLargeFactorGoesUpInWholeColumns) {
  Rig gpu(real_blocks());
  for (const auto& [text, is_one_block] : {std::pair{"sgemm 2048x8x2048", true},
                                           {"sgemm 2048x8x2048 TN", false},
                                           {"zgemm 5x1500x1200 NT beta=2", true},
                                           {"zgemm 5x1500x1200", false}}) {
    const Call call = parse_call(text);
    const Rect result{{0, call.m}, {0, call.n}};
    const Tiling tiling = choose_tiling(call, result, {.memory_bytes = 1 << 30}, {}).value_or(Tiling{});
    EXPECT_EQ(traffic_of(call, result, tiling).blocks == 1, is_one_block) << text;
    expect_right_on_gpu(gpu, call, 4);
  }
}

TEST(Engine, BothFactorsMayBeOneMatrix) {
  Rig gpu(small_blocks());
  Random random(3);
  for (int round = 0; round < 40; ++round) {
    const Family family = std::array{Family::gemm, Family::gemmtr, Family::syr2k, Family::her2k}[round % 4];
    Call shape = random_call(random, {family, Type::z}, 60);
    if (shape.trans_a == Op::none && shape.trans_b == Op::none) shape.k = shape.n;
    if (shape.trans_a != Op::none && shape.trans_b != Op::none) shape.k = shape.n;
    shape.m = shape.n;
    shape.lda = shape.ldb = shape.ldc = std::max(shape.n, shape.k);
    Problem problem(shape, random());
    Call call = problem.call();
    call.b = call.a;
    run_on_cpu(netlib(), call);
    problem.expect_current_result();
    ASSERT_EQ(run(gpu, call), Reason::always);
    ASSERT_EQ(problem.mistake(), "");
  }
}

TEST(Engine, GivesTheSameBitsEveryTime) {
  Rig gpu(with_slow_card(small_blocks()));
  Random random(4);
  for (const Routine routine : all_routines) {
    Problem problem(random_call(random, routine, 70), random());
    run(gpu, problem.call(), 3);
    const std::vector<std::byte> first = problem.result_bytes();
    problem.reset();
    ASSERT_EQ(run(gpu, problem.call(), 3), Reason::always);
    EXPECT_TRUE(problem.result_bytes() == first) << describe(problem.call());
  }
}

TEST(SimulatedEngine, SeveralCardsShareACall) {
  for (const Index memory_bytes : {0, 40 << 10}) {
    RigOptions options = small_blocks(memory_bytes);
    options.settings.devices.all = true;
    simulated().devices = 3;
    expect_random_calls_right(options, 4, 70);
    for (int device = 0; device < 3; ++device) EXPECT_GT(simulated().computations_on[device], 100);
  }
}

TEST(SimulatedEngine, EachElementCrossesTheBusOnceWhileTheOperandsFit) {
  Rig gpu(small_blocks());
  gpu.start_now();
  for (const char* text :
       {"dgemm 96", "dgemm 600x16x16", "dgemm 16x600x16 TT", "dgemm 16x16x600", "dgemm 96x96x4 beta=1"}) {
    const Call call = parse_call(text);
    simulated().uploaded_bytes = simulated().downloaded_bytes = 0;
    expect_right_on_gpu(gpu, call, 5);
    EXPECT_EQ(simulated().uploaded_bytes, 8 * ((call.m + call.n) * call.k + (call.beta == zero ? 0 : call.m * call.n)))
        << text;
    EXPECT_EQ(simulated().downloaded_bytes, 8 * call.m * call.n) << text;
  }
}

TEST(SimulatedEngine, PinnedMemoryDoesNotGrowWithTheCallOrTheCards) {
  RigOptions options = real_blocks();
  options.settings.devices.all = true;
  simulated().devices = 4;
  Rig gpu(options);
  expect_right_on_gpu(gpu, parse_call("dgemm 3000x3000x2"), 6);
  EXPECT_EQ(simulated().pinned_bytes, 64 << 20);
}

}  // namespace
}  // namespace liftblas::testing
