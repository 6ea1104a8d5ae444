// The guest takes the products of a program's own BLAS, and nothing else.
#include "tests/process/shell.hpp"
#include "tests/process/ways.hpp"

namespace liftblas::testing {
namespace {

std::string file_of(const std::string& name) { return "$TESTS/lib" + name + ".so"; }
std::string now(const std::string& name) { return " now=" + file_of(name); }
std::string lazy(const std::string& name) { return " lazy=" + file_of(name); }

// `command` makes `calls` products with own_blas.cpp. All must reach the GPU, and with that off, their own BLAS.
void expect_taken(const std::string& command, int calls) {
  const Outcome lifted = shell(command);
  EXPECT_EQ(lifted.status, 0) << command << "\n" << lifted.output;
  EXPECT_EQ(lifted.count("route=gpu"), calls) << command << "\n" << lifted.output;
  EXPECT_EQ(lifted.count("product of order") + lifted.count("warning"), 0) << command << "\n" << lifted.output;
  const Outcome left = shell(gpu_off + command);
  EXPECT_EQ(left.status, 0) << command << "\n" << left.output;
  EXPECT_EQ(left.count("route=cpu"), calls) << command << "\n" << left.output;
  EXPECT_EQ(left.count("product of order"), calls) << command << "\n" << left.output;
}

TEST(GuestLibrary, NeedsOnlyLibcAndLoadsNothingUntilItIsCalled) {
  const Outcome outcome = shell("readelf -Wdl " + guest_library);
  EXPECT_EQ(outcome.count("(NEEDED)"), 1) << outcome.output;
  EXPECT_EQ(outcome.count("[libc.so.6]"), 1);
  EXPECT_EQ(outcome.count("TLS") + outcome.count(" RWE "), 0) << outcome.output;
  EXPECT_EQ(outcome.count("NODELETE"), 1);
  EXPECT_TRUE(succeeds("LD_DEBUG=files " + with_guest + "loader" + now("caller"), {"libliftblas-guest"},
                       {"liftblas-core", "libcuda", "openblas", "liftblas:"}));
}

TEST(GuestLibrary, ExportsNoBlasName) {
  EXPECT_TRUE(succeeds("diff <(nm -D --defined-only --format=just-symbols " + guest_library +
                       " | sort) <({ echo __gmon_start__;"
                       " grep -o 'liftblas_[a-z_]*(' $SOURCE/../include/liftblas.h | tr -d '('; echo "
                       "liftblas_keep_ledger; echo liftblas_ledger; echo liftblas_start_server_ahead; } | sort)"));
  EXPECT_TRUE(succeeds(on_openblas + with_guest + "portable-scenario no_name_of_another_blas"));
}

TEST(GuestLibrary, TakesACallThroughEachKindOfSlot) {
  for (const auto& [name, slot] : {std::pair{"caller", "JUMP_SLOT"},
                                   {"bound-caller", "JUMP_SLOT"},
                                   {"no-plt-caller", "GLOB_DAT"},
                                   {"pointer-caller", "X86_64_64"}}) {
    ASSERT_TRUE(succeeds("readelf -Wr " + file_of(name) + " | grep dgemm_", {slot}));
    for (const std::string& load : {now(name), lazy(name)})
      expect_taken(with_guest + "loader" + load + " run=64 run=65", 2);
  }
}

TEST(GuestLibrary, TakesATailCall) {
  ASSERT_TRUE(succeeds("objdump -d " + file_of("tail-caller") + " | grep 'jmp.*<dgemm_@plt>'"));
  expect_taken(with_guest + "loader" + lazy("tail-caller") + now("wide-caller") + " run=64 run=65", 4);
}

TEST(GuestLibrary, TakesTheCallsOfAProgramWhereverItIsMapped) {
  for (const std::string program : {"calling-program", "fixed-program", "fixed-pointer-program"}) {
    expect_taken(with_guest + program, 2);
    expect_taken("LD_BIND_NOW=1 " + with_guest + program, 2);
  }
}

TEST(GuestLibrary, TakesTheNamesOfTheWheels) {
  for (const std::string name : {"suffixed-caller", "scipy-caller", "scipy-suffixed-caller"})
    expect_taken(with_guest + "loader" + lazy(name) + " run=64 run=65", 2);
}

TEST(GuestLibrary, EachCallerKeepsItsOwnBlasAndWidth) {
  for (const std::string& modules : {now("caller") + now("wide-caller"), lazy("wide-caller") + lazy("caller")}) {
    const std::string command = with_guest + "loader" + modules + " run=64 run=65";
    expect_taken(command, 4);
    EXPECT_TRUE(succeeds(gpu_off + command, {"32-bit product of order 65", "64-bit product of order 65"}));
  }
}

TEST(GuestLibrary, LeavesAFunctionThatOnlySharesAName) {
  for (const std::string& load : {now("namesake-caller"), lazy("namesake-caller")}) {
    EXPECT_TRUE(succeeds(with_guest + "loader" + load + " run=64 run=65", {}, {"liftblas"}));
    expect_taken(with_guest + "loader" + now("caller") + load + " run=64 run=65", 2);
  }
}

TEST(GuestLibrary, LeavesComplexDotsInIntelsConvention) {
  expect_taken(with_guest + "loader" + lazy("intel-caller") + now("caller") + " run=64", 1);
}

TEST(GuestLibrary, ABlasMayBeUnloadedAndAnotherOfAnyWidthLoaded) {
  for (const auto load : {now, lazy}) {
    expect_taken(
        with_guest + "loader repeat=3" + load("caller") + " run=64 close" + load("wide-caller") + " run=65 close", 6);
  }
}

TEST(SimulatedGuestLibrary, ThousandsOfReloadsAreAllTakenAndLeaveNothing) {
  const Outcome outcome = shell(gpu_off + with_guest + "loader repeat=2000" + now("caller") + " run=8 close" +
                                lazy("wide-caller") + " run=9 close");
  EXPECT_EQ(outcome.status, 0);
  EXPECT_EQ(outcome.count("route=cpu"), 4000);
  EXPECT_EQ(outcome.count("32-bit product of order 8"), 2000);
  EXPECT_EQ(outcome.count("64-bit product of order 9"), 2000);
  EXPECT_LE(outcome.number("grown_kib"), 200);
}

TEST(GuestLibrary, NeedsAndLoadsNoBlasOfTheSystem) {
  expect_taken(with_no_cpu_blas + ":" + guest_library + " calling-program", 2);
  EXPECT_TRUE(succeeds("LD_DEBUG=files " + gpu_off + with_guest + "calling-program", {"route=cpu"},
                       {"openblas", "libblis", "libblas.so", "warning"}));
}

TEST(GuestLibrary, LoadedLateItTakesWhatIsThereAndWhatComes) {
  const std::string before = lazy("caller") + now("bound-caller") + now("no-plt-caller") + now("pointer-caller");
  const std::string after = " global=" + guest_library + now("wide-caller") + lazy("scipy-caller") + " run=64";
  expect_taken("loader" + before + after, 6);
  const Outcome outcome = shell("loader" + before + " run=63" + after);
  EXPECT_EQ(outcome.status, 0);
  EXPECT_EQ(outcome.count("product of order"), 4) << outcome.output;
  EXPECT_EQ(outcome.count("route=gpu"), 6) << outcome.output;
}

// Netlib's and BLIS's CBLAS call their dgemm_ through a slot, and our own provider routes by itself.
TEST(SimulatedGuestLibrary, ACallIsLoggedOnceOverAnyBlas) {
  for (const std::string& blas :
       {on_openblas, on_netlib, on_blis, std::string(), std::string("LIFTBLAS_CPU_BLAS=netlib ")}) {
    for (const std::string& mode : {gpu_off, std::string()}) {
      for (const std::string scenario : {"multiply", "one_cblas_product"}) {
        const std::string command = blas + mode + with_guest + "portable-scenario " + scenario;
        const Outcome outcome = shell(command);
        EXPECT_EQ(outcome.status, 0) << command;
        EXPECT_EQ(outcome.count("route="), 1) << command << "\n" << outcome.output;
        EXPECT_EQ(outcome.count(mode.empty() ? "route=gpu" : "route=cpu"), 1) << command;
      }
    }
  }
}

TEST(SimulatedGuestLibrary, ACpuBlasThatTheUserNamesServesCallersOfItsWidth) {
  EXPECT_TRUE(succeeds("LIFTBLAS_CPU_BLAS=$SYSTEM/blas/libblas.so.3 " + gpu_off + with_guest + "loader" +
                           now("caller") + now("wide-caller") + now("intel-caller") + " run=64",
                       {"64-bit product"}, {"32-bit product"}));
}

TEST(SimulatedGuestLibrary, AProgramWithASanitizerRuns) {
  if (shell("command -v sanitized-program && test -x $LIB/../bin/liftblas").status != 0)
    GTEST_SKIP() << "needs AddressSanitizer and the liftblas command";
  EXPECT_TRUE(succeeds("$LIB/../bin/liftblas run sanitized-program", {"route=gpu"}, {"ASan", "Sanitizer"}));
}

}  // namespace
}  // namespace liftblas::testing
