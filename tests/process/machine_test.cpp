// What the machine may lack, or get wrong.
#include "tests/process/shell.hpp"
#include "tests/process/ways.hpp"

namespace liftblas::testing {
namespace {

// A copy of the library beside a driver and CUDA modules of the test's making.
const std::string with_fake_driver =
    "unset LIFTBLAS_DEVICE_MODULE; CUDA_VISIBLE_DEVICES=; mkdir lib; cp $LIB/libblas.so.3 $LIB/libliftblas-core.so.2 "
    "$LIB/liftblas-server "
    "lib; cp "
    "$TESTS/libfake-driver.so lib/libcuda.so.1\n"
    "LD_LIBRARY_PATH=$PWD/lib:$LD_LIBRARY_PATH; module() { cp $TESTS/libsimulated-device.so lib/libliftblas-cuda$1.so; "
    "}\n";

void expect_silent_cpu(const std::string& prefix, const std::string& reason) {
  const Outcome outcome = shell(prefix + " LIFTBLAS_LOG=off scenario print_status");
  EXPECT_EQ(outcome.status, 0);
  EXPECT_EQ(outcome.count("liftblas: "), 0) << outcome.output;
  EXPECT_EQ(outcome.count("status=2 " + reason), 1) << outcome.output;
  EXPECT_EQ(outcome.count("has_cublas=0"), 1);
}

TEST(Machine, WithoutADriverOrAVisibleCardItIsASilentCpuBlas) {
  expect_silent_cpu("unset LIFTBLAS_DEVICE_MODULE; touch libcuda.so.1; LD_LIBRARY_PATH=$PWD:$LD_LIBRARY_PATH",
                    "no NVIDIA driver is installed");
  if (on_real_gpu()) expect_silent_cpu("CUDA_VISIBLE_DEVICES=", "the NVIDIA driver sees no card");
}

TEST(SimulatedMachine, EachLackIsSilentAndHasItsReason) {
  expect_silent_cpu(with_fake_driver + "module 13; FAKE_INIT_ERROR=34",
                    "no NVIDIA driver is installed (libcuda.so.1 is the toolkit's stub)");
  expect_silent_cpu(with_fake_driver + "module 13; FAKE_INIT_ERROR=100", "the NVIDIA driver sees no card");
  expect_silent_cpu(with_fake_driver + "module 13; FAKE_DEVICES=0", "the NVIDIA driver sees no card");
  expect_silent_cpu(with_fake_driver, "liftblas's CUDA module is not installed");
  expect_silent_cpu(with_fake_driver + "touch lib/libliftblas-cuda19.so; FAKE_CUDA=19000",
                    "the device module cannot be loaded");
  expect_silent_cpu(with_fake_driver + "module 13; FAKE_CUDA=12040",
                    "liftblas's module is for CUDA 13, and the driver runs CUDA 12.4 at most");
  expect_silent_cpu(with_fake_driver + "module 13; FAKE_CAPABILITY=61",
                    "liftblas's module is for CUDA 13, which needs compute capability 7.5, and the card has 6.1");
}

TEST(SimulatedMachine, TheDriverIsNotStartedWithoutAModule) {
  EXPECT_TRUE(succeeds(with_fake_driver + "FAKE_INIT_ERROR=100 scenario print_status", {"module is not installed"}));
}

TEST(SimulatedMachine, CublasIsLoadedWhileTheDriverStarts) {
  EXPECT_TRUE(succeeds(with_fake_driver +
                       "module 19; mkdir lib/nvidia; FAKE_CUDA=19000 FAKE_INIT_AWAITS=$PWD/lib/nvidia/libcublas.so.19\n"
                       "cp $TESTS/libfake-driver.so $FAKE_INIT_AWAITS; scenario load_module_for_a_card $PWD/lib"));
}

TEST(SimulatedMachine, ACardThatIsTakenOrUnfitIsPassedOver) {
  const std::string three = "LIFTBLAS_SIM_DEVICES=3 LIFTBLAS_SIM_";
  EXPECT_TRUE(succeeds(three + "TAKEN_DEVICES=1 scenario print_status", {"(device 1), driver"}));
  EXPECT_TRUE(
      succeeds(three + "TAKEN_DEVICES=2 LIFTBLAS_SIM_UNFIT_DEVICES=1 scenario print_status", {"(device 2), driver"}));
  EXPECT_TRUE(succeeds(three + "TAKEN_DEVICES=3 LIFTBLAS_SIM_UNFIT_DEVICES=4 scenario multiply", {"reason=no-memory"}));
  EXPECT_TRUE(succeeds(three + "TAKEN_DEVICES=1 LIFTBLAS_DEVICES=0 scenario multiply", {"reason=no-memory"}));
  EXPECT_TRUE(succeeds(three + "UNFIT_DEVICES=7 scenario multiply",
                       {"warning: this version of cuBLAS does not suit", "reason=no-gpu"}, {}));
}

TEST(SimulatedMachine, ATaskWithACardOfItsOwnHasAllOfIt) {
  const auto estimate = [](const std::string& variables) {
    return shell(variables + " OMP_NUM_THREADS=1 scenario multiply 300").number("gpu_estimate_ms");
  };
  const std::string task = "SLURM_LOCALID=3 SLURM_STEP_TASKS_PER_NODE=64";
  EXPECT_GT(estimate(task), estimate(""));
  EXPECT_EQ(estimate(task + " SLURM_GPUS_PER_TASK=1"), estimate(""));
}

TEST(SimulatedMachine, TheNewestModuleThatRunsIsUsed) {
  EXPECT_TRUE(succeeds(with_fake_driver + "module 11; module 12; module 13; FAKE_CUDA=12020 LD_DEBUG=files "
                                          "LD_DEBUG_OUTPUT=$PWD/loads scenario multiply; cat loads.*",
                       {"libliftblas-cuda12.so", "route=gpu"}, {"cuda11.so", "cuda13.so"}));
}

TEST(Machine, AFullCardIsTriedAgainLater) {
  EXPECT_TRUE(
      succeeds("LIFTBLAS_SIM_FAIL_AT=3 LIFTBLAS_SIM_FAILURE=2 scenario card_full_at_start", {"reason=no-memory"}));
}

TEST(Machine, ACardThatOthersHaveFilledGetsSmallerBlocks) { EXPECT_TRUE(succeeds("scenario card_filled_later")); }

TEST(SimulatedMachine, ADeadContextMeansTheCpuAndOneWarning) {
  const Outcome outcome = shell("LIFTBLAS_SIM_FAIL_AT=300 LIFTBLAS_SIM_FAILURE=4 scenario random_calls");
  EXPECT_EQ(outcome.status, 0);
  EXPECT_EQ(outcome.count("warning"), 1);
  EXPECT_EQ(outcome.count("reason=device-error"), 1);
  EXPECT_GT(outcome.count("route=gpu"), 0);
  EXPECT_LT(outcome.output.rfind("route=gpu"), outcome.output.find("warning"));
}

TEST(SimulatedMachine, AnUnfitCpuBlasIsRefusedByNameAndTheNextIsUsed) {
  const std::string copies =
      "ln -s $LIB/libblas.so.3 link.so; cp $LIB/libblas.so.3 copy.so; LIFTBLAS_GPU=off LIFTBLAS_CPU_BLAS=";
  for (const auto& [path, reason] : {std::pair{"$PWD/link.so", "link.so is liftblas itself"},
                                     {"$PWD/copy.so", "copy.so is liftblas itself"},
                                     {"libblas.so.3", "libblas.so.3 is liftblas itself"},
                                     {"$SYSTEM/blas64/libblas64.so.3", "has 64-bit integers"},
                                     {"libm.so.6", "libm.so.6 is not a BLAS"},
                                     {"/none.so", "/none.so cannot be loaded"}}) {
    EXPECT_TRUE(
        succeeds(copies + path + " scenario multiply", {reason, "using /usr/lib/x86_64-linux-gnu/openblas"}, {}));
  }
}

TEST(SimulatedMachine, CpuBlasesAreTriedInOrderAndMklNever) {
  const std::string hiding = "LIFTBLAS_GPU=off LD_DEBUG=files LD_PRELOAD=$TESTS/libhide-libraries.so HIDE=";
  EXPECT_TRUE(succeeds(hiding + "none scenario multiply", {"libopenblas.so.0"}, {"libblis", "mkl"}));
  EXPECT_TRUE(succeeds(hiding + "'*openblas*' scenario multiply", {"libblis.so.4"}, {"blas/libblas", "mkl"}));
  EXPECT_TRUE(succeeds(hiding + "'*@(openblas|blis)*' scenario multiply", {"blas/libblas.so.3"}, {"mkl"}));
}

TEST(SimulatedMachine, WithNoCpuBlasTheFirstCallSaysWhatToInstall) {
  const Outcome outcome = shell(with_no_cpu_blas + " LIFTBLAS_GPU=off scenario print_status");
  EXPECT_EQ(outcome.status, 0);
  EXPECT_EQ(outcome.count("warning"), 1);
  EXPECT_EQ(outcome.count("reference BLAS"), 1);
  EXPECT_EQ(outcome.count("Tried: libopenblas.so.0") + outcome.count("apt install libopenblas0-pthread"), 2)
      << outcome.output;
}

TEST(SimulatedMachine, TheCoreIsFoundThroughALink) {
  EXPECT_TRUE(succeeds("ln -s $LIB/libblas.so.3 link.so; LD_LIBRARY_PATH= host ./link.so", {"route=gpu"}));
}

TEST(SimulatedMachine, EachRankTakesACardByItsLocalRank) {
  const std::string ranks = "LIFTBLAS_SIM_DEVICES=4 OMPI_COMM_WORLD_LOCAL_SIZE=2 OMPI_COMM_WORLD_LOCAL_RANK=1 ";
  EXPECT_TRUE(succeeds(ranks + "scenario print_status", {"Simulated device (device 1), driver"}));
  EXPECT_TRUE(succeeds(ranks + "LIFTBLAS_DEVICES=all scenario print_status",
                       {"(device 1), Simulated device (device 3), driver"}));
}

}  // namespace
}  // namespace liftblas::testing
