// What is known of NVIDIA's cards, drivers and libraries without asking them.
#include <gtest/gtest.h>

#include <cmath>

#include "cuda/deny_list.hpp"
#include "cuda/first_look.hpp"
#include "cuda/fitness.hpp"
#include "cuda/known_cards.hpp"
#include "tests/support/scratch.hpp"
#include "tests/unit/machines.hpp"
#include "workload/call_text.hpp"
#include "workload/lapack_text.hpp"

namespace liftblas::testing {
namespace {

// As the driver would describe them: capability, multiprocessors, FP64 ratio, memory, link, boost clock and bandwidth.
const Card gtx_1080 = card_of(61, 20, 32, 8, {3, 16}, LIFTBLAS_MATH_STRICT, 1'733'000, 320e9);
const Card rtx_3060 = card_of(86, 28, 64, 12, {4, 16}, LIFTBLAS_MATH_STRICT, 1'777'000, 360e9);
const Card rtx_4090 = card_of(89, 128, 64, 24, {4, 16}, LIFTBLAS_MATH_STRICT, 2'520'000, 1008e9);
const Host eight_cores = host_of({4, 4, 16, 2});

std::string reason(const char* call, const Card& card, Situation situation = {.has_started = true}) {
  return name_of(decide(parse_call(call), {eight_cores, {&card, 1}}, situation).reason);
}

TEST(GamingCards, AllTakeSinglePrecisionButOnlyTheLargestDouble) {
  for (const Card& card : {gtx_1080, rtx_3060, rtx_4090}) EXPECT_EQ(reason("sgemm 4096", card), "faster");
  EXPECT_EQ(reason("dgemm 8192", gtx_1080), "cpu-faster");
  EXPECT_EQ(reason("dgemm 8192", rtx_3060), "cpu-faster");
  EXPECT_EQ(reason("dgemm 8192", rtx_4090), "faster");
}

TEST(GamingCards, AnEigenproblemWaitsForTheMemoryMoreThanForFp64) {
  const auto reason_of = [](const char* call, const Card& card) {
    const lapack::LapackCall problem(parse_lapack_call(call));
    return std::string(name_of(decide(problem, {eight_cores, {&card, 1}}, {.has_started = true}).reason));
  };
  EXPECT_EQ(reason_of("dsyevd 8192", rtx_4090), "faster");
  EXPECT_EQ(reason_of("dsyevd 8192", rtx_3060), "cpu-faster");
}

TEST(GamingCards, ALargeFactorisationRunsNearTheRateOfTheirFp64) {
  const lapack::LapackCall problem(parse_lapack_call("dgetrf 16384"));
  const double at_peak = 2 * std::pow(16384, 3) / 3 / rtx_3060.double_flops;
  const double estimate = problem.gpu_seconds({eight_cores, {&rtx_3060, 1}}, 1).value_or(0);
  EXPECT_GT(estimate, at_peak);
  EXPECT_LT(estimate, 2 * at_peak);
}

TEST(GamingCards, EmulationSpeedsUpProductsAndSolvesButNotEigenproblems) {
  const Card emulating = card_of(86, 28, 64, 12, {4, 16}, LIFTBLAS_MATH_EMULATED, 1'777'000, 360e9);
  EXPECT_EQ(reason("dgemm 8192", emulating), "faster");
  const auto gain = [&](const char* text) {
    const lapack::LapackCall call(parse_lapack_call(text));
    const auto seconds = [&](const Card& card) { return call.gpu_seconds({eight_cores, {&card, 1}}, 1).value_or(0); };
    return seconds(rtx_3060) / seconds(emulating);
  };
  EXPECT_GT(gain("dgesv 8192"), 2);
  EXPECT_DOUBLE_EQ(gain("dsyevd 4096"), 1);
}

TEST(KnownCards, AgreeWithWhatTheDriverWouldSay) {
  for (const auto& [name, card] : {std::pair{"GTX 1080", gtx_1080}, {"RTX 3060", rtx_3060}, {"RTX 4090", rtx_4090}}) {
    const Card published = describe_card(*card_named(name));
    EXPECT_NEAR(published.single_flops / card.single_flops, 1, 0.01) << name;
    EXPECT_NEAR(published.double_flops / card.double_flops, 1, 0.01) << name;
    EXPECT_EQ(published.link_rate, card.link_rate) << name;
  }
}

TEST(KnownCards, AreFoundAsPeopleAndTheDriverWriteThem) {
  for (const KnownCard& card : known_cards) EXPECT_EQ(card_named(card.name), &card);
  for (const char* text : {"rtx3060", "3060", "NVIDIA GeForce RTX 3060 Ti"})
    EXPECT_EQ(card_named(text), card_named("RTX 3060")) << text;
  for (const char* text : {"NVIDIA A100-SXM4-80GB", "NVIDIA A100 80GB PCIe"})
    EXPECT_EQ(card_named(text), card_named("A100")) << text;
  EXPECT_EQ(card_named("NVIDIA RTX 6000 Ada Generation")->name, "RTX 6000 Ada");
  EXPECT_EQ(card_named("NVIDIA RTX PRO 6000 Blackwell Workstation Edition")->name, "RTX PRO 6000");
  EXPECT_EQ(card_named("a6000")->name, "RTX A6000");
  for (const char* text : {"", "Quadro RTX 6000", "NVIDIA RTX A1000", "NVIDIA L40", "100"})
    EXPECT_EQ(card_named(text), nullptr) << text;
}

TEST(FirstLook, NamesWhatIsMissingAndStartsNoCardThatCannotPay) {
  const Scratch root;
  const auto look = [&] { return take_first_look(root.path(), LIFTBLAS_MATH_STRICT, root.path()); };
  EXPECT_EQ(look().fault, GpuFault::no_driver);
  root.write("proc/driver/nvidia/gpus/0000:01:00.0/information", "Model: \t\t NVIDIA GeForce RTX 3060\nIRQ: 150\n");
  EXPECT_EQ(look().fault, GpuFault::no_module);
  root.write("libliftblas-cuda12.so", "");
  EXPECT_EQ(look().lack, nullptr);
  EXPECT_EQ(reason("dgemm 16384", look().card, {}), "cpu-faster");
  EXPECT_EQ(reason("sgemm 16384", look().card, {}), "faster");
  root.write("proc/driver/nvidia/gpus/0000:02:00.0/information", "Model: \t\t A card of the future\n");
  EXPECT_EQ(reason("dgemm 16384", look().card, {}), "faster");
}

TEST(Fitness, CublasMustKnowTheCardAndBeFreeOfItsFaults) {
  EXPECT_FALSE(cublas_suits(120405, 120));
  EXPECT_TRUE(cublas_suits(120803, 120));
  EXPECT_FALSE(cublas_suits(120402, 90));
  EXPECT_TRUE(cublas_suits(120405, 90));
  EXPECT_TRUE(cublas_suits(111103, 89));
  EXPECT_FALSE(cublas_suits(130100, 70));
}

TEST(DenyList, MatchesWholePartsOfAVersion) {
  const std::vector<std::string> extra{"550"};
  EXPECT_TRUE(is_denied("280.13", {}));
  EXPECT_TRUE(is_denied("550.54.14", extra));
  EXPECT_FALSE(is_denied("280.130", extra));
  EXPECT_FALSE(is_denied("5500.1", extra));
}

}  // namespace
}  // namespace liftblas::testing
