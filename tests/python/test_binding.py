"""The guest binds as the loader does, and takes only what it has proved to be a BLAS of our widths."""

import struct
from pathlib import Path

import pytest
from conftest import BUILD, SOURCE, SYSTEM, TOOL, routes, run

BLAS, PRODUCT = SOURCE / "tests/clients/bare_blas.c", SOURCE / "tests/clients/bare_product.c"
HERE = "-Wl,-rpath,$ORIGIN"


def library(name, *arguments, compiler="cc"):
    run(compiler, "-shared", "-fPIC", *arguments, "-o", f"lib{name}.so")
    return ["-L.", f"-l{name}", HERE]


def lifted(routine="dgemm"):
    return routes(run(TOOL, "run", "./a.out", LIFTBLAS_GPU="always", LIFTBLAS_LOG="calls"), routine)


@pytest.mark.parametrize("binding", ["lazy", "now"])
def test_an_indirect_function_of_a_blas_is_taken(binding):
    blas = library("own", BLAS, '-DGEMM_ATTRIBUTE=__attribute__((target_clones("avx2", "default")))')
    run("cc", PRODUCT, f"-Wl,-z,{binding}", *blas)
    assert lifted() == ["gpu always"]


def test_an_indirect_namesake_comes_before_a_later_blas():
    Path("own.c").write_text('int calls; __attribute__((target_clones("avx2", "default"))) void dgemm_() { ++calls; }')
    Path("main.c").write_text("extern int calls; void dgemm_(); int main() { dgemm_(); return calls != 1; }")
    run("cc", "main.c", "-Wl,-z,lazy,--no-as-needed", *library("own", "own.c"), "-l:libblas.so.3")
    assert lifted() == []


def test_a_slot_with_the_addend_of_mark_plt_is_taken():
    run("cc", PRODUCT, *library("own", BLAS))
    place, info = next(row.split()[:2] for row in run("readelf", "-Wr", "a.out").stdout.splitlines() if "dgemm_" in row)
    plain, marked = (struct.pack("QQQ", int(place, 16), int(info, 16), addend) for addend in (0, 0x1030))
    program = Path("a.out").read_bytes()
    assert plain in program
    Path("a.out").write_bytes(program.replace(plain, marked))
    assert lifted() == ["gpu always"]


@pytest.mark.parametrize("name", ["dgemm", "DGEMM"])
def test_mkls_other_spellings_are_taken_but_not_a_wrapper_of_that_name(name):
    Path("alias.c").write_text(f'#include "{BLAS}"\n__typeof__(dgemm_) {name} __attribute__((alias("dgemm_")));')
    run("cc", PRODUCT, f"-DGEMM={name}", *library("own", "alias.c"))
    assert lifted() == ["gpu always"]
    Path("wrapper.c").write_text(f"int {name}(int n) {{ return n + 1; }}")
    Path("main.c").write_text(f"int {name}(int); int main() {{ return {name}(6) != 7; }}")
    run("cc", "main.c", *library("own", BLAS, "wrapper.c"))
    assert lifted() == []


@pytest.mark.parametrize(("flags", "taken"), [([], ["gpu always"]), (["-fdefault-real-8", "-fdefault-double-8"], [])])
def test_a_routine_with_promoted_reals_is_left_alone(flags, taken):
    Path("own.f90").write_text("""subroutine sgemm(ta, tb, m, n, k, alpha, a, lda, b, ldb, beta, c, ldc)
character ta, tb
real alpha, beta, a(lda, *), b(ldb, *), c(ldc, *)
c(:m, :n) = alpha * matmul(a(:m, :k), b(:k, :n)) + beta * c(:m, :n)
end""")
    Path("main.f90").write_text("""real :: a(64, 64) = 0.5, c(64, 64) = 0
call sgemm('N', 'N', 64, 64, 64, 1.0, a, 64, a, 64, 0.0, c, 64)
if (any(c /= 16)) call exit(1)
end""")
    run("cc", "-c", "-fPIC", BLAS, "-o", "blas.o")
    run("gfortran", *flags, "main.f90", *library("own", *flags, "own.f90", "blas.o", compiler="gfortran"))
    assert lifted("sgemm") == taken


def test_our_lapack_exports_no_name_that_its_cpu_lapack_lacks():
    def names(file):
        return set(run("nm", "-D", "--defined-only", "--format=just-symbols", file).stdout.split())

    ours = {name for name in names(BUILD / "lib/liblapack.so.3") if not name.startswith("liftblas_")}
    assert "dgesv_" in ours and ours <= names(SYSTEM / "libopenblas.so.0")
