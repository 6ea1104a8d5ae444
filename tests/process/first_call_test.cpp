// The first call, which has libraries to load, works like any other.
#include "tests/process/shell.hpp"
#include "tests/process/ways.hpp"

namespace liftblas::testing {
namespace {

struct Way {
  std::string name;
  std::string prefix;
  std::string control;  // the CPU BLAS that the program must end up on, without us
};

void PrintTo(const Way& way, std::ostream* stream) { *stream << way.name; }

std::string bits_with(const std::string& prefix) {
  const std::string output = shell(prefix + "portable-scenario first_call_at_a_good_moment").output;
  return output.substr(output.find("bits="));
}

// The calls after the first must be seen by liftblas, and run in the right CPU BLAS.
::testing::AssertionResult recovers(const Way& way, const std::string& scenario, const std::string& route = "") {
  return succeeds(way.prefix + "portable-scenario " + scenario,
                  {"m=96 n=96 k=96 trans=NN route=" + route, bits_with(way.control)}, {"reference BLAS"}, 20);
}

const Way provider{"provider", "", on_openblas};
// Over Netlib, because OpenBLAS itself needs much stack and address space.
const Way guest{"guest", on_netlib + with_guest, on_netlib};

class FirstCall : public ::testing::TestWithParam<Way> {};

TEST(SimulatedFirstCall, TheBitsTellOpenblasFromTheLastResort) {
  EXPECT_NE(bits_with(on_openblas), bits_with(on_netlib));
}

TEST_P(FirstCall, MayBeMadeByAConstructor) {
  EXPECT_TRUE(recovers(GetParam(), "first_call_made_by_constructor", "gpu"));
}

TEST_P(FirstCall, MayBeAwaitedByAConstructor) {
  EXPECT_TRUE(recovers(GetParam(), "first_call_awaited_by_constructor", "gpu"));
}

TEST_P(FirstCall, NeedsLittleStack) {
  EXPECT_TRUE(recovers(GetParam(), "first_call_on_small_stack dot", "gpu"));
  const Way over_netlib{"", "LIFTBLAS_CPU_BLAS=netlib " + GetParam().prefix, on_netlib};
  EXPECT_TRUE(recovers(GetParam().control == on_netlib ? GetParam() : over_netlib, "first_call_on_small_stack", "gpu"));
}

TEST_P(FirstCall, NeedsNoDescriptor) { EXPECT_TRUE(recovers(GetParam(), "first_call_without_descriptors")); }

TEST_P(FirstCall, NeedsNoThread) { EXPECT_TRUE(recovers(GetParam(), "first_call_without_threads")); }

// From too little for a thread, through room for OpenBLAS but not for its buffers, to enough.
TEST_P(FirstCall, NeedsNoAddressSpace) {
  for (const std::string megabytes : {"1", "4", "16", "64", "128", "200", "300", "450"})
    EXPECT_TRUE(recovers(GetParam(), "first_call_short_of_address_space " + megabytes));
}

// OpenBLAS's own threads do not survive a fork, and nor does the lock that it takes for a product. An empty product
// loads it, but takes no lock.
std::string beside_forks(const Way& way, const std::string& scenario) {
  const std::string command = way.prefix + "portable-scenario " + scenario;
  return "OPENBLAS_NUM_THREADS=1; LIFTBLAS_GPU=auto\n" + command + " 0\nLIFTBLAS_CPU_BLAS=netlib " + command + " 8";
}

TEST_P(FirstCall, MayComeBesideForks) {
  EXPECT_TRUE(succeeds(beside_forks(GetParam(), "first_call_beside_forks"), {"route=cpu"}, {"failed"}));
}

TEST_P(FirstCall, MayComeWhileAForkIsUnderWay) {
  EXPECT_TRUE(succeeds(beside_forks(GetParam(), "fork_during_each_listing"), {"route=cpu", "listings="}, {"failed"}));
}

INSTANTIATE_TEST_SUITE_P(Simulated, FirstCall, ::testing::Values(provider, guest),
                         [](const auto& info) { return info.param.name; });

TEST(SimulatedFirstCall, ACopyOfWhatLddListsIsABlas) {
  const std::string bundled =
      "mkdir bundle; cp $(ldd $TESTS/portable-scenario | grep -o \"$LIB/[^ ]*\") bundle\n"
      "test -f bundle/libliftblas-core.so.2\n"
      "unset LIFTBLAS_DEVICE_MODULE; LD_LIBRARY_PATH=$PWD/bundle ";
  const std::string command = " portable-scenario first_call_at_a_good_moment";
  EXPECT_TRUE(succeeds(bundled + command, {"route=cpu", bits_with(on_openblas)}));
  EXPECT_TRUE(succeeds(bundled + with_no_cpu_blas + command, {"route=cpu", "reference BLAS"}, {}));
}

TEST(SimulatedFirstCall, AProgramThatNeverGetsADescriptorIsWarnedOnce) {
  const Outcome outcome = shell("portable-scenario never_any_descriptors");
  EXPECT_EQ(outcome.status, 0);
  EXPECT_EQ(outcome.count("reference BLAS"), 1) << outcome.output;
}

}  // namespace
}  // namespace liftblas::testing
