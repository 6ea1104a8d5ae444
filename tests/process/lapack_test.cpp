// LAPACK's routines in someone else's process.
#include "tests/process/shell.hpp"

namespace liftblas::testing {
namespace {

TEST(LapackHazards, WorkspacesAreAsTheCpuWantsThem) {
  EXPECT_TRUE(succeeds("scenario lapack_workspaces $SYSTEM/openblas-pthread/liblapack.so.3"));
}

TEST(LapackHazards, ABadArgumentReachesTheProgramsHandlerOnce) {
  EXPECT_TRUE(succeeds("scenario lapack_bad_arguments"));
}

TEST(LapackHazards, AHandlerMayJumpOutOfACall) {
  EXPECT_TRUE(succeeds("LIFTBLAS_SIM_COMPUTE_DELAY=200000 scenario lapack_handler_jumps_out"));
}

TEST(LapackHazards, AForkedChildSolvesOnTheGpu) { EXPECT_TRUE(succeeds("scenario lapack_fork")); }

TEST(LapackHazards, ThreadsTakeTurns) { EXPECT_TRUE(succeeds("scenario lapack_threads")); }

TEST(LapackHazards, TheLogHasALineForEachCallWithItsReason) {
  const Outcome outcome = shell("scenario lapack_declined 2>&1 | grep 'dgesv n='");
  EXPECT_EQ(outcome.status, 0);
  EXPECT_EQ(outcome.count("dgesv n=150 nrhs=1 "), 3) << outcome.output;
  for (const char* const reason : {"always", "singular", "unfit"})
    EXPECT_GE(outcome.count(reason), 1) << outcome.output;
}

}  // namespace
}  // namespace liftblas::testing
