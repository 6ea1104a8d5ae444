#include "settings/settings.hpp"

#include "tests/process/shell.hpp"

namespace liftblas::testing {
namespace {

const std::string user_file = "mkdir -p config/liftblas; file=config/liftblas/liftblas.conf; ";

TEST(SimulatedSettings, ABadValueGetsOneWarningAndTheDefault) {
  const Outcome outcome = shell("LIFTBLAS_GPU=yes scenario print_status");
  EXPECT_EQ(outcome.count(
                "warning: LIFTBLAS_GPU=yes is not valid; expected auto, eager, always or off; using the default, auto"),
            1);
  EXPECT_EQ(outcome.count("route=cpu"), 3);
}

TEST(SimulatedSettings, WhatTheCardCannotHonourGetsAWarningWithWhatItCan) {
  EXPECT_TRUE(succeeds("LIFTBLAS_MATH=emulated scenario multiply",
                       {"which support strict, tf32; using strict", "route=gpu"}, {}));
  EXPECT_TRUE(succeeds("LIFTBLAS_SIM_DEVICES=2 LIFTBLAS_DEVICES=2 scenario multiply",
                       {"expected 0, 1, or all", "route=gpu"}, {}));
  EXPECT_TRUE(succeeds("LIFTBLAS_DEVICE_MODULE=/none.so scenario multiply",
                       {"warning: the device module cannot be loaded", "route=cpu"}, {}));
}

TEST(SimulatedSettings, TheEnvironmentBeatsTheUsersFile) {
  EXPECT_TRUE(succeeds(user_file + "echo gpu=off >$file; scenario multiply", {"route=gpu"}));
  EXPECT_TRUE(succeeds(user_file + "echo gpu=off >$file; LIFTBLAS_GPU= scenario multiply", {"reason=off"}));
}

TEST(SimulatedSettings, AFileThatIsHugeOrNoFileNeverStopsTheProgram) {
  EXPECT_TRUE(succeeds(user_file + "truncate -s 1048577 $file; scenario multiply", {"larger than 1 MiB"}, {}));
  EXPECT_TRUE(succeeds(user_file + "mkdir $file; scenario multiply", {"cannot be read"}, {}));
  EXPECT_TRUE(succeeds(user_file + "mkfifo $file; scenario multiply"));
}

TEST(SimulatedSettings, TheLogMayGoToAFile) {
  EXPECT_TRUE(succeeds(
      "LIFTBLAS_LOG_FILE=$PWD/log LIFTBLAS_MATH=bad scenario multiply; grep -q route=gpu log; grep -q warning log", {},
      {"liftblas"}));
  EXPECT_TRUE(succeeds("LIFTBLAS_LOG_FILE=/no/log scenario multiply", {"cannot be written", "route=gpu"}, {}));
}

TEST(SimulatedSettings, TheSummarySaysWhatWentWhereAndWhy) {
  EXPECT_TRUE(succeeds("LIFTBLAS_LOG=summary scenario c_api 2>&1 | tr -s ' '",
                       {"summary for scenario", "dgemm 1 ", "1 on the CPU, off: LIFTBLAS_GPU is off"}));
}

TEST(SimulatedSettings, TheTraceShowsWhereTheTimeWent) {
  EXPECT_TRUE(
      succeeds("LIFTBLAS_TRACE=on scenario multiply", {"upload from_ms=", "step dgemm m=96", "download from_ms="}));
}

TEST(SimulatedSettings, AutoLeavesOneModestProductToTheCpu) {
  EXPECT_TRUE(
      succeeds("LIFTBLAS_GPU=auto LD_DEBUG=files scenario multiply 600", {"reason=start-up"}, {"simulated-device"}));
}

TEST(SimulatedSettings, TheReferencePageIsTheTable) {
  const std::string page = shell("cat $SOURCE/../docs/settings.md").output;
  EXPECT_NE(page.find(settings_reference()), std::string::npos) << "docs/settings.md should hold:\n"
                                                                << settings_reference();
}

}  // namespace
}  // namespace liftblas::testing
