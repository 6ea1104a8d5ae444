// Netlib's own testers, from Debian's libblas-test and libblas64-test.
#include "tests/process/shell.hpp"
#include "tests/process/ways.hpp"

namespace liftblas::testing {
namespace {

// They exit with 0 whatever happens, so their reports are read.
void expect_testers_pass(const std::string& folder, const std::string& settings, int level) {
  for (const std::string type : {"s", "d", "c", "z"}) {
    const std::string number = std::to_string(level);
    const auto input = [&](const std::string& name) { return level == 1 ? "" : " <$SYSTEM/" + folder + "/" + name; };
    for (const std::string& tester : {"xblat" + number + type + input(type + "blat" + number + ".in"),
                                      "x" + type + "cblat" + number + input(type + "in" + number)}) {
      const std::string command = "LIFTBLAS_LOG=summary " + settings + " $SYSTEM/" + folder + "/" + tester +
                                  " 2>&1 | tee report\n"
                                  "cat *.out 2>/dev/null || true; echo warnings=$(grep -c warning report)";
      std::vector<std::string> present{level == 1 ? "PASS" : "END OF TESTS"};
      if (settings.find("LOG=off") == std::string::npos) present.emplace_back("liftblas: summary");
      std::vector<std::string> absent{"FAIL",       "FATAL",      "SUSPECT",  "NOT DETECTED",
                                      "INSTEAD OF", "instead of", "ABANDONED"};
      const bool has_cpu_blas = settings.find(with_no_cpu_blas) == std::string::npos;
      present.emplace_back(has_cpu_blas ? "warnings=0" : "warnings=1");
      (has_cpu_blas ? absent : present).emplace_back("reference BLAS");
      if (level > 1 && settings.find("always") != std::string::npos)
        absent.insert(absent.end(), {"no-gpu", "no-memory", "device-error", "not been started"});
      EXPECT_TRUE(succeeds(command, present, absent, 200));
    }
  }
}

class OverEachCpuBlas : public ::testing::TestWithParam<std::string> {};

TEST_P(OverEachCpuBlas, AllTestersPass) {
  for (const int level : {1, 2, 3})
    expect_testers_pass("blas", "LIFTBLAS_GPU=auto LIFTBLAS_CPU_BLAS=" + GetParam(), level);
  // Without the log, tiny calls take a shorter way.
  expect_testers_pass("blas", "LIFTBLAS_GPU=auto LIFTBLAS_LOG=off LIFTBLAS_CPU_BLAS=" + GetParam(), 3);
}

TEST_P(OverEachCpuBlas, EveryRoutineIsRightOnTheCpu) {
  for (const std::string scenario : {"random_calls", "alpha_zero", "cblas_gemmtr"}) {
    EXPECT_TRUE(
        succeeds("LIFTBLAS_GPU=off LIFTBLAS_LOG=off LIFTBLAS_CPU_BLAS=" + GetParam() + " scenario " + scenario));
  }
}

INSTANTIATE_TEST_SUITE_P(Simulated, OverEachCpuBlas, ::testing::Values("openblas", "blis", "netlib"),
                         [](const auto& info) { return info.param; });

TEST(Netlib, LevelsTwoAndThreePassOnTheDevice) {
  for (const int level : {2, 3}) expect_testers_pass("blas", "LIFTBLAS_GPU=always LIFTBLAS_SIM_DELAY=-1", level);
}

TEST(SimulatedNetlib, Ilp64TestersPass) {
  for (const int level : {1, 2, 3}) expect_testers_pass("blas64", "LIFTBLAS_GPU=auto", level);
  expect_testers_pass("blas64", "LIFTBLAS_GPU=auto LIFTBLAS_LOG=off", 3);
  expect_testers_pass("blas64", "LIFTBLAS_GPU=always LIFTBLAS_SIM_DELAY=-1", 3);
}

TEST(LastResort, AllTestersPassWithOneWarning) {
  for (const std::string folder : {"blas", "blas64"}) {
    for (const int level : {1, 2, 3}) expect_testers_pass(folder, "LIFTBLAS_GPU=auto " + with_no_cpu_blas, level);
  }
}

TEST(LastResort, EveryExportedNameCanBeCalled) {
  const Outcome outcome =
      shell("grep -v '#' $SOURCE/../fallback/symbols.txt | " + with_no_cpu_blas + " portable-scenario call_every_name");
  EXPECT_EQ(outcome.status, 0);
  EXPECT_EQ(outcome.count("called them all"), 1) << outcome.output;
  EXPECT_EQ(outcome.count("warning"), 1);
  EXPECT_EQ(outcome.count("reference BLAS"), 1);
}

}  // namespace
}  // namespace liftblas::testing
