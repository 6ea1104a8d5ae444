// The router as a pure function, on described machines.
#include "router/router.hpp"

#include <gtest/gtest.h>

#include "blas/cost.hpp"
#include "lapack/operation.hpp"
#include "router/profile.hpp"
#include "system/text.hpp"
#include "tests/support/problem.hpp"
#include "tests/unit/machines.hpp"
#include "workload/call_text.hpp"

namespace liftblas {
namespace {

struct Described {
  Host host;
  std::vector<Card> cards;

  [[nodiscard]] Decision decision(const char* call, Situation situation = {.has_started = true}) const {
    return decide(parse_call(call), {host, cards}, situation);
  }
  [[nodiscard]] std::string reason(const char* call, Situation situation = {.has_started = true}) const {
    return name_of(decision(call, situation).reason);
  }
};

const Described data_centre{host_of({2.7, 8, 16}), {card_of(90, 132, 2, 80, {5, 16})}};
const Described two_cores{host_of({2.7, 8, 2}), data_centre.cards};
const Described gaming{host_of({4.5, 4, 24, 2}), {card_of(86, 28, 64, 12, {4, 16})}};
const Described laptop{host_of({3.2, 4, 8, 2}), {card_of(75, 14, 32, 2, {3, 4})}};

TEST(Router, ADataCentreCardTakesLargeCallsOfEveryRoutine) {
  for (const Routine routine : all_routines) {
    const std::string name = name_of(routine.family, routine.type).c_str();
    EXPECT_EQ(data_centre.reason((name + " 2048").c_str()), "faster") << name;
    EXPECT_EQ(data_centre.reason((name + " 64").c_str()), "small") << name;
  }
}

TEST(Router, AThinUpdateIsBoundByTheBusHoweverLarge) {
  EXPECT_EQ(data_centre.reason("dgemm 30000x30000x8 beta=1"), "cpu-faster");
  EXPECT_EQ(data_centre.reason("dgemm 30000x30000x512 beta=1"), "faster");
}

TEST(Router, WithFewCoresAThinUpdateGainsOnlyIfItsResultNeedNotGoUp) {
  EXPECT_EQ(two_cores.reason("dgemm 8192x8192x8"), "faster");
  EXPECT_EQ(two_cores.reason("dgemm 8192x8192x8 beta=1"), "cpu-faster");
}

TEST(Router, SmallSolvesAreHandedOverSoonerByKernelsThatAreSlowAtThem) {
  const Described avx2{host_of({2.7, 4, 2}), data_centre.cards};
  for (const char* call : {"strsm 192", "dtrsm 32x8192"}) {
    EXPECT_EQ(two_cores.reason(call), "faster") << call;
    EXPECT_FALSE(means_gpu(avx2.decision(call).reason)) << call;
  }
}

TEST(Router, AGemmtrWhoseProductsEachTakeOneThreadStaysOnTheCpu) {
  Described slow_cores = data_centre;
  slow_cores.host.core_flops /= 2;
  EXPECT_EQ(slow_cores.reason("dgemmtr 96"), "small");
  EXPECT_EQ(slow_cores.reason("dgemmtr 192"), "faster");
}

TEST(Router, ASymmetricProductNeedsMoreWorkToPayForItsRoundTrip) {
  EXPECT_EQ(two_cores.reason("dsymm 32x8192"), "cpu-faster");
  EXPECT_EQ(two_cores.reason("dsymm 128x8192"), "faster");
}

TEST(Router, AGamingCardGetsSinglePrecisionButNotDouble) {
  EXPECT_EQ(gaming.reason("sgemm 8192"), "faster");
  EXPECT_EQ(gaming.reason("dgemm 8192"), "cpu-faster");
  const Described emulating{host_of({4, 4, 8, 2}), {card_of(86, 28, 64, 12, {4, 16}, LIFTBLAS_MATH_EMULATED)}};
  EXPECT_EQ(emulating.reason("dgemm 8192"), "faster");
}

TEST(Router, ALaptopsSlowLinkNeedsLargerCalls) {
  EXPECT_EQ(laptop.reason("sgemm 4096x4096x64"), "cpu-faster");
  EXPECT_EQ(laptop.reason("sgemm 4096"), "faster");
  EXPECT_EQ(laptop.reason("sgemm 40000"), "faster");
}

TEST(Router, ASlowerCpuBlasHandsOverSooner) {
  const Described netlib{host_of({4.5, 4, 24, 2}, CpuBlasKind::netlib), gaming.cards};
  const Described one_thread{describe_host({4.5, 4, 24, 2}, {}, 1), gaming.cards};
  EXPECT_EQ(netlib.reason("dgemm 256"), "faster");
  EXPECT_EQ(one_thread.reason("dgemm 4096"), "faster");
}

TEST(Router, AutoStartsTheGpuOnceTheSavingsWouldHavePaid) {
  EXPECT_EQ(data_centre.reason("dgemm 1000", {}), "start-up");
  EXPECT_EQ(data_centre.reason("dgemm 1000", {.savings_passed_up = start_up_seconds}), "faster");
  EXPECT_EQ(data_centre.reason("dgemm 8192", {}), "faster");
  EXPECT_EQ(data_centre.reason("dgemm 1000", {.mode = LIFTBLAS_GPU_EAGER}), "faster");
}

TEST(Router, ABusyGpuIsWaitedForOnlyIfThatIsSooner) {
  EXPECT_EQ(data_centre.reason("dgemm 1024", {.has_started = true, .busy_seconds = 0.03}), "busy");
  EXPECT_EQ(data_centre.reason("dgemm 8192", {.has_started = true, .busy_seconds = 0.03}), "faster");
}

TEST(Router, CallersAtOnceDivideTheCoresAndLendTheirsForCopying) {
  const Host serial{.blas_threads = 1, .copy_threads = 1, .threads = 16};
  const Host threaded{.blas_threads = 16, .copy_threads = 15, .threads = 16};
  EXPECT_EQ(shared_among(1, serial).copy_threads, 1);
  EXPECT_EQ(shared_among(4, serial).copy_threads, 4);
  EXPECT_EQ(shared_among(64, serial).copy_threads, 15);
  EXPECT_EQ(shared_among(1, threaded).blas_threads, 16);
  EXPECT_EQ(shared_among(4, threaded).blas_threads, 4);
  EXPECT_EQ(shared_among(64, threaded).blas_threads, 1);
}

TEST(Router, TheModesOverruleTheEstimates) {
  EXPECT_EQ(laptop.reason("dgemm 1", {.mode = LIFTBLAS_GPU_ALWAYS, .busy_seconds = 9}), "always");
  EXPECT_EQ(laptop.reason("dgemm 9x9x0", {.mode = LIFTBLAS_GPU_ALWAYS}), "no-work");
  EXPECT_EQ(data_centre.reason("dgemm 8192", {.mode = LIFTBLAS_GPU_OFF}), "off");
}

TEST(Router, MoreCardsAreTakenOnlyWhereTheyHelp) {
  const Described four{data_centre.host, std::vector(4, data_centre.cards[0])};
  EXPECT_EQ(four.decision("dgemm 65536").cards, 4);
  EXPECT_EQ(four.decision("dgemm 768").cards, 1);
}

TEST(Router, SizesPastThirtyTwoBitsGetSaneEstimates) {
  for (const char* call :
       {"dgemm 2000000", "dgemm 900000000x64x64", "zherk 64x900000000", "strsm 900000000x200 RLNN"}) {
    const Decision decision = data_centre.decision(call);
    EXPECT_TRUE(decision.gpu_seconds > 1 && decision.gpu_seconds < 1e7 && decision.cpu_seconds > 1) << call;
  }
}

// Or the route of a call would depend on whether the GPU had been started.
TEST(Router, ThePresumedCardMissesNoGain) {
  testing::Random random(1);
  const Card presumed = presumed_card();
  for (int round = 0; round < 3000; ++round) {
    const Call call = testing::random_call(random, all_routines[round % all_routines.size()], 64 << round % 9);
    const Situation eager{.mode = LIFTBLAS_GPU_EAGER};
    const bool gains = means_gpu(decide(call, {data_centre.host, data_centre.cards}, eager).reason);
    EXPECT_TRUE(!gains || means_gpu(decide(call, {data_centre.host, {&presumed, 1}}, eager).reason))
        << testing::describe(call);
  }
}

// A file of format 1, which every later release must read.
constexpr std::string_view stored_profile =
    "# Written by liftblas tune.\nformat = 1\nprocessor = A CPU\ncpu_blas = OpenBLAS\ncard = A card\ncore_gflops = "
    "50.000\n"
    "core_gb_per_s = 8.000\ncopy_thread_gb_per_s = 4.000\nlink_gb_per_s = 20.000\ncard_single_gflops = 9000.000\n"
    "card_double_gflops = 300.000\nend\n";

TEST(Profile, IsReadBackWholeAndAppliesOnlyToItsOwnHardware) {
  const Profile profile = parse_profile(stored_profile, "A CPU").profile.value_or(Profile{});
  std::string rewritten(stored_profile);
  rewritten.insert(rewritten.rfind("end"), "cpu_lapack_speed = 1.000\ncard_lapack_speed = 1.000\n");
  EXPECT_EQ(profile.text(), rewritten);
  Card card = data_centre.cards[0];
  profile.adjust(card, {.name = "Another card"}, LIFTBLAS_MATH_STRICT);
  EXPECT_EQ(card.double_flops, data_centre.cards[0].double_flops);
  profile.adjust(card, {.name = "A card"}, LIFTBLAS_MATH_STRICT);
  EXPECT_EQ(card.double_flops, 300e9);
  EXPECT_EQ(parse_profile(stored_profile, "Another CPU").objection, "it was measured on another processor");
}

TEST(Profile, CommentsAndAnEditorsHabitsChangeNothing) {
  std::string edited = "\xEF\xBB\xBF";
  for (const std::string_view line : split(stored_profile.substr(stored_profile.find('\n')), "\n"))
    edited.append(line).append("  # a note\r\n# core_gflops = 1\r\n");
  EXPECT_EQ(parse_profile(edited, "A CPU").profile.value_or(Profile{}).text(),
            parse_profile(stored_profile, "A CPU").profile.value_or(Profile{}).text());
}

TEST(Profile, IsRefusedIfCutShortAnywhere) {
  for (std::size_t length = 0; length + 1 < stored_profile.size(); ++length) {
    EXPECT_FALSE(parse_profile(stored_profile.substr(0, length), "A CPU").profile) << length;
  }
}

TEST(Router, ASolveForOneColumnNeedsNoEstimateUpToAHigherOrder) {
  const auto is_tiny_solve = [](std::string_view name, Index order, Index columns) {
    const lapack::TinyTest tiny(lapack::symbol_named(name).value_or(lapack::Symbol{}));
    return tiny.holds([&](lapack::Name size, std::size_t /*place*/) { return size == lapack::N ? order : columns; });
  };
  for (const char* name : {"dgetrs", "spotrs", "ztrtrs"}) {
    EXPECT_TRUE(is_tiny_solve(name, 767, 1));
    EXPECT_FALSE(is_tiny_solve(name, 768, 1));
    EXPECT_TRUE(is_tiny_solve(name, 383, 2));
    EXPECT_FALSE(is_tiny_solve(name, 384, 2));
    EXPECT_FALSE(is_tiny_solve(name, Index{1} << 40, 1));
  }
  EXPECT_FALSE(is_tiny_solve("dgesv", 128, 1));
}

}  // namespace
}  // namespace liftblas
