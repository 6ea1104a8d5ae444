// liftblas in someone else's process.
#include <unistd.h>

#include "tests/process/shell.hpp"

namespace liftblas::testing {
namespace {

// OpenBLAS itself does not survive a fork or an exit while another thread multiplies.
const std::string over_netlib = "LIFTBLAS_CPU_BLAS=netlib ";
const std::string slowly =
    on_real_gpu() ? "LIFTBLAS_DEVICE_MEMORY=4M " : "LIFTBLAS_DEVICE_MEMORY=2M LIFTBLAS_SIM_COMPUTE_DELAY=10000 ";

class Front : public ::testing::TestWithParam<std::string> {};

TEST_P(Front, HasNothingToDoAtLoad) {
  const Outcome outcome = shell("readelf -Wdl $LIB/" + GetParam());
  ASSERT_EQ(outcome.count("(NEEDED)"), 3) << outcome.output;
  EXPECT_EQ(outcome.count("[libc.so.6]") + outcome.count("[libdl.so.2]") + outcome.count("[libliftblas-core.so.2]"), 3);
  EXPECT_EQ(outcome.count("INIT") + outcome.count("FINI") + outcome.count("TLS") + outcome.count(" RWE "), 0)
      << outcome.output;
  EXPECT_EQ(outcome.count("NODELETE"), 1);
  EXPECT_TRUE(succeeds("readelf -Wrs $LIB/" + GetParam(), {}, {"IRELATIVE", "IFUNC"}));
  EXPECT_TRUE(succeeds("LD_DEBUG=files LD_PRELOAD=$LIB/" + GetParam() + " /bin/true", {GetParam()},
                       {"libcuda", "openblas", "liftblas:"}));
}

INSTANTIATE_TEST_SUITE_P(All, Front, ::testing::Values("libblas.so.3", "libblas64.so.3"));

TEST(Libraries, ExportTheListAndNothingElse) {
  EXPECT_TRUE(
      succeeds("exports() { nm -D --defined-only --format=just-symbols $LIB/$1 | sort; }\n"
               "for front in libblas.so.3 libblas64.so.3; do diff <(exports $front) <({ grep -v '#' "
               "$SOURCE/../fallback/symbols.txt;"
               " grep -o 'liftblas_[a-z_]*(' $SOURCE/../include/liftblas.h | tr -d '('; echo RowMajorStrg; echo "
               "CBLAS_CallFromC; } | sort); done\n"
               "test -z \"$(comm -13 <(exports libblas.so.3) <(LIB=$SYSTEM/blas exports libblas.so.3))\"\n"
               "test $(exports libliftblas-core.so.2) = liftblas_core"));
  EXPECT_TRUE(
      succeeds("readelf -d $LIB/libliftblas-core.so.2", {"libc.so.6"}, {"libstdc++", "libgcc", "libm.", "STATIC_TLS"}));
}

TEST(InProcess, AFirstCallFromAConstructorMayRaceAnotherThreads) {
  for (const std::string delay : {"0", "100000"}) EXPECT_TRUE(succeeds("scenario first_call_in_constructor " + delay));
}

TEST(InProcess, AConstructorMayWaitForACallerOnceAllIsLoaded) {
  EXPECT_TRUE(succeeds("scenario constructor_waits_for_caller"));
}

TEST(InProcess, TheGpusStartDoesNotNeedTheLoader) { EXPECT_TRUE(succeeds("scenario constructor_waits_for_gpu_start")); }

TEST(InProcess, AForkedChildUsesTheGpuToo) {
  EXPECT_TRUE(succeeds("scenario fork_before_and_after", {"reason=forked"}));
}

TEST(InProcess, AForkMayComeInMidCall) { EXPECT_TRUE(succeeds(over_netlib + "scenario fork_during_calls")); }

TEST(InProcess, CallsMayComeFromExitHandlersAndDestructors) {
  EXPECT_TRUE(succeeds("scenario calls_at_exit"));
  EXPECT_TRUE(succeeds("scenario first_call_at_exit"));
}

TEST(InProcess, ExitMayComeInMidCall) { EXPECT_TRUE(succeeds(over_netlib + "scenario exit_during_call")); }

TEST(SimulatedInProcess, AnExitHandsNoCallToOpenblasAsThatShutsDown) {
  EXPECT_TRUE(
      succeeds("for try in 1 2; do LIFTBLAS_CPU_BLAS=openblas LIFTBLAS_DEVICE_MEMORY=2M "
               "scenario exit_while_card_computes; done",
               {}, {"route=cpu", "warning"}));
}

TEST(SimulatedInProcess, AHungDeviceHoldsUpNeitherChildrenNorTheExit) {
  const Outcome outcome = shell(over_netlib + "scenario fork_and_exit_beside_hung_device", 25);
  EXPECT_EQ(outcome.status, 7) << outcome.output;
  EXPECT_EQ(outcome.count("buffered output"), 1);
}

TEST(SimulatedInProcess, AProgramCanBeTerminatedWhileItsDeviceHangs) {
  for (const std::string hang : {"LIFTBLAS_SIM_BLOCK_AT=1", "LIFTBLAS_SIM_HUNG_DEVICES=1"})
    EXPECT_EQ(shell(hang + " timeout -k 10 0.3 scenario multiply").status, 124) << hang;
}

TEST(InProcess, TheProcessEndsWithTheProgramsLastThread) {
  EXPECT_TRUE(succeeds(over_netlib + "LIFTBLAS_SIM_DELAY=-1 scenario main_thread_leaves", {"exit handler"}));
}

TEST(InProcess, TheLibraryMayBeClosedAndOpenedAgain) {
  const Outcome outcome = shell("host $LIB/libblas.so.3 $LIB/libblas.so.3");
  EXPECT_EQ(outcome.status, 0);
  EXPECT_EQ(outcome.count("route=gpu"), 2);
}

TEST(InProcess, ManyThreadsShareOneStartAndLeaveNothing) {
  EXPECT_TRUE(succeeds("LIFTBLAS_LOG=off scenario many_threads"));
}

TEST(InProcess, ASmallStackOrACoroutineReachesTheGpu) {
  EXPECT_TRUE(succeeds("scenario small_stack; scenario coroutine", {}, {"route=cpu", "warning"}));
}

TEST(InProcess, AFastTimerChangesNothing) { EXPECT_TRUE(succeeds(slowly + "scenario fast_timer")); }

TEST(InProcess, ASignalHandlerMayJumpOutOfACall) { EXPECT_TRUE(succeeds(slowly + "scenario handler_jumps_out")); }

TEST(InProcess, AJumpAtAnyMomentLeavesTheHeapInOrder) {
  for (const std::string setting : {"LIFTBLAS_GPU=auto", "LIFTBLAS_VERIFY=full"}) {
    EXPECT_TRUE(succeeds(over_netlib + setting +
                         " LIFTBLAS_SIM_DELAY=-1 LIFTBLAS_LOG_FILE=/dev/null scenario handler_jumps_at_any_moment"));
  }
}

TEST(InProcess, AThreadMayEndInMidCall) {
  for (const std::string way : {"exit", "cancel"})
    EXPECT_TRUE(succeeds(over_netlib + slowly + "scenario thread_ends_in_mid_call " + way));
}

TEST(InProcess, ASignalHandlerMayMakeACallOfItsOwn) {
  EXPECT_TRUE(succeeds(slowly + "scenario handler_multiplies", {"reason=busy"}));
}

TEST(InProcess, TheFloatingPointStateIsTheCallers) {
  EXPECT_TRUE(succeeds("scenario floating_point_state", {"reason=rounding-mode"}));
}

TEST(InProcess, CopyThreadsFitWhatIsAllowed) {
  const std::string one_core = "taskset -c $(taskset -cp $$ | grep -o '[0-9]*$') ";
  for (const std::string& command :
       {one_core + "scenario print_copy_threads", std::string("OMP_NUM_THREADS=1 scenario print_copy_threads"),
        std::string("scenario print_copy_threads 1"), over_netlib + "scenario print_copy_threads 1"}) {
    EXPECT_TRUE(succeeds(command, {"copy_threads=0"}));
  }
  EXPECT_TRUE(succeeds("test $(nproc) = 1 || scenario print_copy_threads 2 | grep copy_threads=1"));
}

TEST(InProcess, CallsThatAreStillOnTheCpuCountTowardsTheStart) {
  EXPECT_TRUE(
      succeeds(over_netlib + "LIFTBLAS_GPU=auto scenario one_product_split_among_threads", {"reason=start-up"}));
}

TEST(InProcess, NoThreadNeedsToBeHad) { EXPECT_TRUE(succeeds(over_netlib + "scenario no_thread_to_be_had")); }

TEST(InProcess, AnIdleProgramUsesNoProcessorAndGivesMemoryBack) { EXPECT_TRUE(succeeds("scenario idle")); }

TEST(InProcess, APinnedFirstCallerDoesNotPinTheRest) { EXPECT_TRUE(succeeds("scenario pinned_first_caller")); }

TEST(InProcess, Ilp64CallsPassToTheirOwnBlas) {
  const std::string preloaded = "LD_LIBRARY_PATH=$SYSTEM/blas64:$LD_LIBRARY_PATH LD_PRELOAD=$LIB/libblas.so.3 ";
  EXPECT_TRUE(succeeds(preloaded + "wide-program", {}, {"liftblas"}));
  EXPECT_TRUE(succeeds(preloaded + "host $LIB/libblas.so.3 $TESTS/libwide-library.so", {"m=96"}, {"m=80"}));
}

TEST(InProcess, AnIlp64BlasMayBeUnloadedAndLoadedElsewhere) {
  const Outcome outcome =
      shell("LD_PRELOAD=$LIB/libblas.so.3 loader repeat=6 now=$TESTS/libwide-caller.so run=64 close");
  EXPECT_EQ(outcome.status, 0);
  EXPECT_EQ(outcome.count("own 64-bit product"), 6) << outcome.output;
}

TEST(InProcess, FrontsOfBothWidthsShareOneCore) {
  const Outcome outcome = shell(
      "LIFTBLAS_LOG=summary LD_PRELOAD=$LIB/libblas.so.3 host $LIB/libblas.so.3 $TESTS/libwide-library.so | tr -s ' '");
  EXPECT_EQ(outcome.status, 0);
  EXPECT_EQ(outcome.count("summary for"), 1);
  EXPECT_EQ(outcome.count("dgemm              2 "), 1) << outcome.output;
}

TEST(InProcess, ALogThatCannotGrowSparesTheProgramAndLosesNoWarning) {
  EXPECT_TRUE(succeeds(
      "head -c 5000 /dev/zero >log\n"
      "(ulimit -f 4; LIFTBLAS_GPU=off LIFTBLAS_LOG_FILE=$PWD/log LIFTBLAS_MATH=typo scenario multiply) 2>&1 | cat",
      {"warning: LIFTBLAS_MATH=typo"}, {"route="}));
}

TEST(InProcess, APipeWithoutAReaderSparesTheProgram) {
  EXPECT_TRUE(
      succeeds("mkfifo pipe; exec 3<>pipe 4>pipe 3<&-\n"
               "LIFTBLAS_MATH=typo env --default-signal=PIPE scenario multiply 2>&4"));
}

TEST(InProcess, NothingIsWrittenToAFileThatReplacesStandardError) {
  EXPECT_TRUE(succeeds("LIFTBLAS_MATH=typo scenario standard_error_reused; test -f data -a ! -s data"));
}

TEST(InProcess, NothingComesFromTheWorkingFolder) {
  EXPECT_TRUE(
      succeeds("mkdir -p .config/liftblas liftblas; for file in {.,.config,.config/liftblas,liftblas}/liftblas.conf; "
               "do echo math=bad >$file; done\n"
               "echo junk | tee libliftblas-core.so.2 libopenblas.so.0 libcuda.so.1 >/dev/null\n"
               "LD_LIBRARY_PATH=${LD_LIBRARY_PATH%:} XDG_CONFIG_HOME=. HOME=. scenario multiply",
               {"route=gpu"}));
}

TEST(InProcess, ASetuidProgramTakesNothingFromTheEnvironment) {
  if (geteuid() != 0) GTEST_SKIP() << "needs root";
  const Outcome outcome =
      shell("install -g 65534 -m 2755 $TESTS/host host; LIFTBLAS_CPU_BLAS=/bad.so ./host $LIB/libblas.so.3");
  if (outcome.count("secure=0") > 0) GTEST_SKIP() << "the file system ignores setgid";
  EXPECT_EQ(outcome.status, 0);
  EXPECT_EQ(outcome.output, "secure=1\n");
}

TEST(InProcess, TheProgramMayUseCudaItself) {
  if (!on_real_gpu()) GTEST_SKIP() << "needs a real GPU";
  for (const std::string client : {"torch", "cupy", "driver"}) {
    if (client != "driver" &&
        shell("python3 -c 'import importlib.util as u; assert u.find_spec(\"" + client + "\")'").status != 0)
      continue;
    const std::string command = "python3 $SOURCE/clients/beside_cuda.py " + client;
    for (const std::string order : {" first", " second"})
      EXPECT_TRUE(succeeds(command + order, {"route=gpu"}, {"route=cpu", "liftblas: warning"}));
  }
}

TEST(InProcess, TheCApiWorks) { EXPECT_TRUE(succeeds("scenario c_api")); }

TEST(InProcess, MixedCallsFromManyThreadsWithForksAreRight) {
  EXPECT_TRUE(succeeds(over_netlib + "LIFTBLAS_LOG=summary scenario soak 3", {"ztrsm"}));
}

}  // namespace
}  // namespace liftblas::testing
