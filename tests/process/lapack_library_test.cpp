// liblapack.so.3, its 64-bit twin and the guest, as ways into LAPACK.
#include "tests/process/shell.hpp"
#include "tests/process/ways.hpp"

namespace liftblas::testing {
namespace {

struct Width {
  std::string bits;  // as in the names of files

  [[nodiscard]] std::string program() const { return "lapack" + bits + "-program "; }
  [[nodiscard]] std::string module() const { return "$TESTS/liblapack" + bits + "-caller.so"; }
  [[nodiscard]] std::string soname() const { return "liblapack" + bits + ".so.3"; }
  [[nodiscard]] std::string openblas() const { return "$SYSTEM/openblas" + bits + "-pthread"; }
  [[nodiscard]] std::string netlib() const { return "$SYSTEM/lapack" + bits; }
  // As the callers name the library that refuses an argument.
  [[nodiscard]] std::string in_netlib() const { return "/lapack" + bits + "/" + soname(); }
  [[nodiscard]] std::string in_openblas() const { return "/libopenblas" + bits + ".so.0"; }
  // The program's own BLAS is OpenBLAS, and its LAPACK the one in `folder`.
  [[nodiscard]] std::string over(const std::string& folder) const {
    return "LD_LIBRARY_PATH=" + folder + ":" + openblas() + ":$LD_LIBRARY_PATH ";
  }
};

const Width narrow{""}, wide{"64"};
const std::string solve_on_gpu = "dgesv n=150 nrhs=1 route=gpu";
const std::string solve_on_cpu = "dgesv n=150 nrhs=1 route=cpu";

// Both print the same, but for the paths of libraries.
::testing::AssertionResult agree(const std::string& ours, const std::string& theirs) {
  return succeeds(ours + " >ours; " + theirs +
                  " >theirs; test -s ours; sed -i 's/ in .*//' ours theirs; diff ours theirs");
}

TEST(LapackLibrary, ExportsAllOfDebiansLapacksThatOpenBlasHas) {
  for (const Width& width : {narrow, wide}) {
    for (const std::string& folder : {width.netlib(), width.openblas()}) {
      EXPECT_TRUE(succeeds("exports() { nm -D --defined-only --format=just-symbols $1/" + width.soname() +
                           " | sort; }; exports " + folder +
                           " | grep -Fxf <(nm -D --defined-only --format=just-symbols $SYSTEM" + width.in_openblas() +
                           ") >theirs; grep -qx dgesv_ theirs\n"
                           "! comm -13 <(exports $LIB) theirs | grep ."));
    }
  }
}

TEST(LapackLibrary, HasNothingToDoAtLoad) {
  for (const Width& width : {narrow, wide}) {
    EXPECT_TRUE(succeeds("readelf -Wdlrs $LIB/" + width.soname(), {"NODELETE"},
                         {"INIT", "FINI", "TLS", " RWE ", "IRELATIVE", "IFUNC", "libstdc++"}));
    EXPECT_TRUE(succeeds("LD_DEBUG=files " + width.program(), {"libliftblas-core"},
                         {"dynamically loaded", "libcu", "liftblas:"}));
  }
}

TEST(LapackLibrary, SolvesOnTheGpuOverEachCpuLapack) {
  for (const Width& width : {narrow, wide}) {
    for (const std::string lapack : {"", "netlib"})
      EXPECT_TRUE(succeeds("LIFTBLAS_CPU_LAPACK=" + lapack + " " + width.program() + "solve", {solve_on_gpu}));
  }
}

TEST(LapackLibrary, ServesFortranAndLapacke) {
  EXPECT_TRUE(succeeds("gfortran $SOURCE/clients/solve.f90 -L$LIB -llapack; ./a.out", {"dgesv n=2 nrhs=1 route=gpu"}));
  EXPECT_TRUE(succeeds("gcc $SOURCE/clients/solve.c -llapacke; ./a.out", {"dgesv n=2 nrhs=1 route=gpu"}));
}

TEST(LapackLibrary, WhatStaysOnTheCpuGetsTheCpuLapacksAnswers) {
  for (const Width& width : {narrow, wide}) {
    for (const auto& [name, folder] : {std::pair{"openblas", width.openblas()}, {"netlib", width.netlib()}}) {
      const std::string setting = "LIFTBLAS_CPU_LAPACK=" + std::string(name) + " ";
      const std::string steps = width.program() + "query err";
      EXPECT_TRUE(agree(setting + steps, width.over(folder) + steps));
      EXPECT_TRUE(agree(gpu_off + setting + steps + " others solve", width.over(folder) + steps + " others solve"));
    }
    EXPECT_TRUE(succeeds(width.program() + "query err others", {"refused DGESV 4", "refused DSYTRF 1"},
                         {": dgesv", ": dgetri", ": dgeqrf", ": dlapy2"}));
  }
}

TEST(LapackLibrary, ABadArgumentReachesTheHandlerOfALocalModuleOnce) {
  for (const Width& width : {narrow, wide}) {
    for (const std::string setting : {"", "LIFTBLAS_CPU_LAPACK=netlib", "LIFTBLAS_CPU_BLAS=netlib"}) {
      const Outcome outcome = shell(setting + " loader lazy=" + width.module() + " run=150");
      EXPECT_EQ(outcome.status, 0) << setting << outcome.output;
      for (const char* line : {"refused DGESV 4", "refused DGEQRF 7", "refused DSYTRF 1", solve_on_gpu.c_str()})
        EXPECT_EQ(outcome.count(line), 1) << setting << outcome.output;
    }
  }
}

TEST(LapackLibrary, NumpyRaisesForABadArgument) {
  if (shell("/usr/bin/python3 -c 'import numpy'").status != 0) GTEST_SKIP() << "needs python3-numpy";
  for (const std::string lapack : {"openblas", "netlib"}) {
    EXPECT_TRUE(succeeds("LIFTBLAS_CPU_LAPACK=" + lapack + R"( /usr/bin/python3 -c '
import numpy as np, numpy.linalg.lapack_lite as lapack
a = np.ones((2, 2))
try:
    lapack.dgeqrf(2, 2, a, 1, a, a, 4, 0)
except (ValueError, SystemError) as error:
    print("raised:", error.__cause__ or error)
assert np.allclose(np.linalg.solve(2 * np.eye(9), np.ones(9)), 0.5)')",
                         {"raised: On entry to DGEQRF parameter number 4", "dgesv n=9 nrhs=1 route=gpu"}));
  }
}

TEST(LapackLibrary, TheCpuLapackIsTheNamedOneOrElseTheCpuBlassOwnOrElseNetlibs) {
  for (const Width& width : {narrow, wide}) {
    const std::string netlib_file = width.netlib() + "/" + width.soname();
    for (const auto& [settings, library] :
         {std::pair<std::string, std::string>{"", width.in_openblas()},
          {"LIFTBLAS_CPU_LAPACK=Netlib", width.in_netlib()},
          {"LIFTBLAS_CPU_LAPACK=" + netlib_file, width.in_netlib()},
          {"LIFTBLAS_CPU_LAPACK=" + width.openblas() + "/" + width.soname(), "-pthread/" + width.soname()},
          {"LIFTBLAS_CPU_BLAS=netlib", width.in_netlib()},
          {"LIFTBLAS_CPU_BLAS=netlib LIFTBLAS_CPU_LAPACK=openblas", width.in_openblas()},
          {"LIFTBLAS_CPU_BLAS=" + width.openblas() + width.in_openblas(), width.in_openblas()}}) {
      const Outcome outcome = shell(gpu_off + settings + " " + width.program() + "err solve");
      EXPECT_EQ(outcome.status + outcome.count("warning"), 0) << settings << "\n" << outcome.output;
      EXPECT_EQ(outcome.count(library), 3) << settings << "\n" << outcome.output;
    }
  }
  EXPECT_TRUE(succeeds(gpu_off + "LIFTBLAS_CPU_BLAS=blis lapack-program err solve", {narrow.in_netlib()}));
}

TEST(LapackLibrary, ASettingsFileMayNameTheCpuLapackButNotByARelativePath) {
  const auto with_file = [](const std::string& value) {
    return "mkdir config; echo cpu_lapack = " + value + " >config/liftblas.conf; lapack-program err";
  };
  EXPECT_TRUE(succeeds(with_file("netlib"), {narrow.in_netlib()}));
  EXPECT_TRUE(succeeds(with_file("./liblapack.so.3"), {"a path that starts with /", narrow.in_openblas()}, {}));
}

TEST(LapackLibrary, MklServesOnlyWhenNamed) {
  // Any LAPACK will do for it.
  const std::string with_mkl =
      "cp $SYSTEM/lapack/liblapack.so.3 libmkl_rt.so.3; LD_LIBRARY_PATH=$PWD:$LD_LIBRARY_PATH " + gpu_off;
  EXPECT_TRUE(succeeds(with_mkl + "LIFTBLAS_CPU_LAPACK=mkl lapack-program err solve", {"/libmkl_rt.so.3"}));
  EXPECT_TRUE(succeeds(with_mkl + "LIFTBLAS_CPU_BLAS=netlib lapack-program err solve", {"refused"}, {"mkl"}));
}

TEST(LapackLibrary, AnUnfitCpuLapackIsRefusedByNameAndTheNextIsUsed) {
  const std::string files =
      "ln -s $LIB/liblapack.so.3 link.so; cp $LIB/liblapack.so.3 copy.so; echo junk >junk.so\n"
      "gcc -shared -xc /dev/null -Wl,--no-as-needed -L$LIB -llapack -o wrapper.so; LIFTBLAS_CPU_LAPACK=";
  for (const auto& [path, reason] : {std::pair{"$PWD/link.so", "link.so is liftblas itself"},
                                     {"$PWD/copy.so", "copy.so is liftblas itself"},
                                     {"$PWD/wrapper.so", "wrapper.so is liftblas itself, or is linked to it"},
                                     {"liblapack.so.3", "liblapack.so.3 is liftblas itself"},
                                     {"$SYSTEM/lapack64/liblapack64.so.3", "liblapack64.so.3 has 64-bit integers"},
                                     {"libopenblas64.so.0", "libopenblas64.so.0 has 64-bit integers"},
                                     {"$SYSTEM/blas/libblas.so.3", "libblas.so.3 is not a LAPACK"},
                                     {"$PWD/junk.so", "junk.so cannot be loaded"},
                                     {"/none.so", "/none.so cannot be loaded"},
                                     {"junk", "expected openblas, mkl, netlib or a path"}}) {
    const Outcome outcome = shell(files + path + " " + gpu_off + "lapack-program err solve");
    EXPECT_EQ(outcome.status, 0) << outcome.output;
    EXPECT_EQ(outcome.count("warning"), 1) << outcome.output;
    EXPECT_EQ(outcome.count(reason), 1) << outcome.output;
    EXPECT_EQ(outcome.count(narrow.in_openblas() + "\n"), 3) << outcome.output;
  }
  EXPECT_TRUE(succeeds("LIFTBLAS_CPU_LAPACK=$SYSTEM/lapack/liblapack.so.3 lapack64-program err solve",
                       {"has 32-bit integers", wide.in_openblas(), solve_on_gpu}, {}));
}

TEST(LapackLibrary, RefusingAnotherOpenblasLeavesTheLinkedOneWorking) {
  for (const auto& [own, other] : {std::pair{narrow, wide}, {wide, narrow}}) {
    for (const std::string setting : {"LIFTBLAS_CPU_BLAS=", "LIFTBLAS_CPU_LAPACK="}) {
      EXPECT_TRUE(succeeds(setting + other.openblas() + other.in_openblas() + " " + own.program() + "solve others",
                           {"-bit integers; using", solve_on_gpu}, {}));
    }
  }
}

TEST(LapackLibrary, AFirstCallWithNoDescriptorLeftIsServedAndALaterOneRouted) {
  for (const std::string lapack : {"", "netlib"}) {
    const Outcome outcome = shell("LIFTBLAS_CPU_LAPACK=" + lapack + " lapack-program starve solve others relent solve");
    EXPECT_EQ(outcome.status, 0) << outcome.output;
    EXPECT_EQ(outcome.count("dgesv info=0"), 2) << outcome.output;
    EXPECT_EQ(outcome.count(solve_on_gpu), 1) << outcome.output;
  }
}

TEST(LapackLibrary, BothWidthsShareAProcess) {
  for (const std::string lapack : {"", "netlib"}) {
    const Outcome outcome = shell("LIFTBLAS_CPU_LAPACK=" + lapack + " loader now=" + narrow.module() +
                                  " now=" + wide.module() + " run=150");
    EXPECT_EQ(outcome.status, 0) << outcome.output;
    EXPECT_EQ(outcome.count(solve_on_gpu), 2) << outcome.output;
  }
}

TEST(LapackLibrary, APreloadedOneLeavesCallersOfTheOtherWidthAlone) {
  const std::string program = wide.over(wide.netlib()) + wide.program() + "query solve others";
  EXPECT_TRUE(agree(gpu_off + "LD_PRELOAD=$LIB/liblapack.so.3 " + program, program));
}

TEST(LapackLibrary, TheGuestTakesSolvesAndLeavesTheRestToTheProgramsOwn) {
  for (const Width& width : {narrow, wide}) {
    for (const std::string& folder : {width.openblas(), width.netlib()}) {
      for (const std::string& steps :
           {width.program() + "query err others solve", "loader lazy=" + width.module() + " run=150"}) {
        const std::string command = width.over(folder) + steps;
        const Outcome outcome = shell(with_guest + command);
        EXPECT_EQ(outcome.status, 0) << command << "\n" << outcome.output;
        EXPECT_EQ(outcome.count(solve_on_gpu), 1) << command << "\n" << outcome.output;
        EXPECT_TRUE(succeeds(gpu_off + with_guest + command, {solve_on_cpu}));
        EXPECT_TRUE(agree(gpu_off + with_guest + command, command));
      }
    }
  }
}

TEST(LapackLibrary, TheGuestAndTheProviderTogetherLogASolveOnce) {
  for (const std::string& settings : {std::string(), gpu_off, gpu_off + "LIFTBLAS_CPU_LAPACK=netlib "}) {
    const Outcome outcome = shell(settings + with_guest + "lapack-program solve");
    EXPECT_EQ(outcome.status, 0);
    EXPECT_EQ(outcome.count("dgesv n=") + outcome.count("dgetrf m=") + outcome.count("dgetrs n="), 1) << outcome.output;
  }
}

TEST(LapackLibrary, TheGuestUsesACpuLapackThatTheUserNames) {
  const std::string steps = gpu_off + with_guest + narrow.over(narrow.openblas()) + "lapack-program err solve";
  EXPECT_TRUE(
      succeeds("LIFTBLAS_CPU_LAPACK=$SYSTEM/lapack/liblapack.so.3 " + steps, {"refused DGESV 4", solve_on_cpu}));
  EXPECT_TRUE(agree("LIFTBLAS_CPU_LAPACK=netlib " + steps, narrow.over(narrow.netlib()) + "lapack-program err solve"));
  EXPECT_TRUE(succeeds("LIFTBLAS_CPU_LAPACK=/none.so " + steps, {"using the program's own LAPACK"}, {}));
}

// NVIDIA's wheels have one folder since CUDA 13, and one for each library before.
TEST(LapackLibrary, CusolverIsFoundInTheWheelsBesideCublas) {
  if (shell("command -v cusolver-finder").status != 0) GTEST_SKIP() << "needs the CUDA module";
  const std::string wheels = R"script(
cublas=$(readelf -d $TESTS/cusolver-finder | grep -o 'libcublas.so.[0-9]*')
case $cublas in *.11) versions=(11 11) ;; *.12) versions=(11 12) ;; *) versions=(12 12) ;; esac
library() { # WHEEL SONAME FUNCTION NEEDED...
  mkdir -p nvidia/${folder:-$1}/lib
  gcc -shared -xc - -Wl,-soname,$2,--default-symver,--no-as-needed -o nvidia/${folder:-$1}/lib/$2 -xnone "${@:4}" <<<"void $3() {}"
}
library cublas $cublas cublasGetProperty
library cusparse libcusparse.so.${versions[1]} cusparseCreate
library cusolver libcusolver.so.${versions[0]} cusolverDnCreate nvidia/*/lib/libcusparse.*
LD_LIBRARY_PATH=$PWD/nvidia/${folder:-cublas}/lib
cusolver-finder cusolverDnCreate
library cusolver libcusolver.so.${versions[0]} cusolverDnCreate nvidia/*/lib/libcusparse.* nvidia/*/lib/libcublas.*
cusolver-finder cusolverDnCreate
cusolver-finder cusolverDnXgeev
HIDE='*libcusolver*' LD_PRELOAD=$TESTS/libhide-libraries.so cusolver-finder cusolverDnCreate)script";
  for (const auto& [folder, found] : {std::pair{"folder=cu13", "/nvidia/cu13/lib/libcusolver.so.1"},
                                      {"folder=", "/nvidia/cusolver/lib/libcusolver.so.1"}})
    EXPECT_TRUE(succeeds(folder + wheels, {found, "for another version of CUDA", "this cuSOLVER has no cusolverDnXgeev",
                                           "cannot be loaded"}));
}

}  // namespace
}  // namespace liftblas::testing
