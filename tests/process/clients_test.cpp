// Real programs from Debian. A test is skipped where its program is not installed.
#include "tests/process/shell.hpp"

namespace liftblas::testing {
namespace {

#define NEEDS(command) \
  if (shell(command).status != 0) GTEST_SKIP() << "needs: " << (command)

TEST(Clients, Octave) {
  NEEDS("command -v octave-cli");
  EXPECT_TRUE(succeeds("octave-cli --norc --no-history $SOURCE/clients/products.m",
                       {"dgemm m=90 n=70 k=80", "sgemm", "zgemm", "dsyrk", "all right"}, {"route=cpu"}));
}

TEST(Clients, InteractiveOctaveKeepsItsPrompt) {
  NEEDS("command -v octave-cli");
  EXPECT_TRUE(succeeds("python3 $SOURCE/clients/interactive_octave.py", {"dgemm m=200 n=200 k=200 trans=NN route=gpu"},
                       {}, 90));
}

TEST(Clients, DebiansNumpy) {
  NEEDS("/usr/bin/python3 -c 'import numpy'");
  for (const std::string way : {"", "LD_LIBRARY_PATH= LD_PRELOAD=$LIB/libblas.so.3 "}) {
    EXPECT_TRUE(succeeds(way + "/usr/bin/python3 $SOURCE/clients/products.py",
                         {"dgemm m=70 n=90 k=80", "cgemm", "dsyrk", "all right"}, {"route=cpu"}));
  }
}

TEST(Clients, R) {
  NEEDS("command -v Rscript");
  EXPECT_TRUE(succeeds("R_LD_LIBRARY_PATH=$LIB:/usr/lib/R/lib Rscript $SOURCE/clients/products.R",
                       {"dgemm m=90 n=70 k=80", "dsyrk", "dtrsm", "all right"}, {"route=cpu"}));
}

}  // namespace
}  // namespace liftblas::testing
