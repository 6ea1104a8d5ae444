"""Any child of a program under `liftblas run` starts, in silence, and all that we load works on glibc 2.28."""

import re
import shutil
from pathlib import Path

import pytest
from conftest import BUILD, SOURCE, SYSTEM, TOOL, routes, run

HELLO = 'int puts(const char*); int main(void) { return puts("hello") < 0; }'


def expect_silent_start(program, tool=TOOL):
    done = run(tool, "run", "sh", "-c", program)
    assert (done.stdout, done.stderr) == ("hello\n", "")


@pytest.fixture(params=["in place", "in a path with a blank"])
def tool(request, tmp_path):
    if request.param == "in place":
        return TOOL
    shutil.copytree(BUILD / "lib", tmp_path / "a b/lib", symlinks=True)
    (tmp_path / "a b/bin").mkdir()
    return shutil.copy(TOOL, tmp_path / "a b/bin")


@pytest.mark.parametrize("compiler", [["musl-gcc"], ["cc", "-static"], ["cc"]])
def test_a_child_on_musl_or_without_a_loader_starts(compiler, tool):
    Path("main.c").write_text(HELLO)
    run(*compiler, "main.c")
    expect_silent_start("./a.out", tool)


def test_a_child_of_32_bits_starts(tool):
    Path("main.c").write_text(HELLO + " void exit(int); void _start(void) { exit(main()); }")
    run("cc", "-m32", "-nostdlib", "-no-pie", "-mstackrealign", "main.c", "/usr/lib32/libc.so.6")
    try:
        run("./a.out")
    except OSError:
        pytest.skip("this kernel runs no 32-bit program")
    expect_silent_start("./a.out", tool)


def test_the_thread_sanitizer_raises_no_alarm():
    Path("main.c").write_text("""#include <pthread.h>
void dgemm_();
static double a[2][10000], c[2][10000];
static void* multiply(void* side) {
  int n = 100;
  double one = 1;
  dgemm_("N", "N", &n, &n, &n, &one, a[!side], &n, a[!side], &n, &one, c[!side], &n, 1L, 1L);
  return c[!side][0] == 0 ? 0 : a;
}
int main(void) {
  pthread_t other;
  pthread_create(&other, 0, multiply, a);
  return multiply(0) || pthread_join(other, 0);
}""")
    run("cc", "-std=gnu11", "-fsanitize=thread", "main.c", SYSTEM / "blas/libblas.so.3", f"-Wl,-rpath,{SYSTEM}/blas")
    assert run("setarch", "-R", TOOL, "run", "./a.out", LIFTBLAS_GPU="always").stderr == ""


def test_no_library_needs_a_newer_glibc():
    for library in [*(BUILD / "lib").glob("lib*.so*"), BUILD / "lib/liftblas-server"]:
        versions = re.findall(r"Name: GLIBC_2\.(\d+)", run("readelf", "-V", library).stdout)
        assert max(map(int, versions)) <= (5 if "guest" in library.name else 28), library.name


def sysroot(version):
    prefix = BUILD / f"glibc-{version}"
    if not prefix.exists():
        if not shutil.which("micromamba"):
            pytest.skip("needs micromamba, for conda-forge's old glibc")
        run(
            "micromamba",
            "create",
            "-qy",
            "-r",
            "root",
            "-p",
            prefix,
            "-c",
            "conda-forge",
            f"sysroot_linux-64={version}",
        )
    return prefix / "x86_64-conda-linux-gnu/sysroot"


def compiler_for_glibc(version):
    root = sysroot(version)
    loading = f"-Wl,--dynamic-linker={root}/lib64/ld-linux-x86-64.so.2,--disable-new-dtags,-rpath,{root}/lib64"
    return ["cc", f"--sysroot={root}", f"-B{root}/usr/lib64", f"-L{root}/usr/lib64", f"-L{root}/lib64", loading]


def test_a_child_on_glibc_2_17_starts():
    Path("main.c").write_text(HELLO)
    # Unlike an RPATH, a RUNPATH does not serve what is preloaded.
    run(*compiler_for_glibc("2.17"), "-Wl,--enable-new-dtags", "main.c")
    expect_silent_start("./a.out")


def test_both_ways_in_reach_the_device_on_glibc_2_28(tmp_path):
    compiler, old = compiler_for_glibc("2.28"), sysroot("2.28") / "lib64"
    ours = shutil.copytree(BUILD / "lib", tmp_path / "lib", symlinks=True)
    server = (ours / "liftblas-server").rename(ours / "real-server")
    # Here the server would get this machine's own loader.
    Path("server.c").write_text(f"""#include <unistd.h>
int main(int n, char** v) {{ return execl("{old}/ld-linux-x86-64.so.2", "", "{server}", v[1], v[2], v[3], NULL); }}""")
    run(*compiler, "server.c", "-o", ours / "liftblas-server")
    run(*compiler, "-shared", "-fPIC", SOURCE / "tests/clients/bare_blas.c", "-o", "libblas.so.3")
    run(*compiler, SOURCE / "tests/clients/bare_product.c", "-L.", "-l:libblas.so.3")

    def route(folder, **variables):
        settings = {"LIFTBLAS_GPU": "always", "LIFTBLAS_LOG": "calls", "LD_LIBRARY_PATH": f"{folder}:{old}"}
        return routes(run("./a.out", **settings, **variables), "dgemm")

    guest = {"LD_PRELOAD": ours / "libliftblas-guest.so.1"}
    assert route(tmp_path, **guest) == route(ours) == ["gpu always"]
    # Both sides throw an exception.
    assert route(tmp_path, LIFTBLAS_SIM_FAIL_AT=8, **guest) == ["cpu device-error"]
