"""Operands that stay on the card, as NumPy's and SciPy's users meet them."""

import json
import re
import sys

import pytest
from conftest import TOOL, routes, run, run_python, simulated

# With one thread the simulated card pays for a matrix of this size.
LOOP = """import hashlib, time
a, x = random.standard_normal((1500, 1500)) / 39, random.random(1500)
for i in range(70):
    x = a @ x
    if i == 50: PAUSE
print(hashlib.sha1(x).hexdigest())"""
EAGER = {"LIFTBLAS_GPU": "eager", "OPENBLAS_NUM_THREADS": 1}
# It lets every call pass, but we cannot know that.
SECCOMP = """libc = ctypes.CDLL(None)
allow = ctypes.c_uint64(0x7FFF0000 << 32 | 6)
assert libc.prctl(38, 1, 0, 0, 0) == libc.prctl(22, 2, (ctypes.c_size_t * 2)(1, ctypes.addressof(allow))) == 0
"""


def why_untracked():
    return json.loads(run(TOOL, "--json", "explain", "dgemv", 2000).stdout)["kept"]["untracked"]


@pytest.fixture
def tracking():
    if refusal := why_untracked():
        pytest.skip(refusal)


def fields(done, routine, key):
    lines = re.findall(rf" {routine} .*route=gpu.*", done.stderr)
    return [found[1] if (found := re.search(rf" {key}=(\S+)", line)) else None for line in lines]


def test_factors_and_products_go_up_once():
    code = """a, b = random.standard_normal((2, 300, 300))
c = a @ b
assert np.allclose((c @ a[:, :200].copy())[0], np.einsum("k,kj->j", c[0], a[:, :200]))
s = np.asfortranarray(a + a.T)
lu, pivots, _ = la.lapack.dgetrf(s)
la.lapack.dgecon(lu, 1.0)
assert np.allclose(np.einsum("ij,j->i", s, la.lapack.dgetrs(lu, pivots, b[0])[0]), b[0])"""
    done = run_python(code, LIFTBLAS_GPU="always")
    assert fields(done, "dgemm", "kept") == [None, "720000"]
    for routine in ("dgecon", "dgetrs"):
        assert fields(done, routine, "kept") == ["720000"] and int(fields(done, routine, "uploaded")[0]) < 100000
    done = run_python(code, LIFTBLAS_GPU="always", LIFTBLAS_KEEP="off")
    assert "kept=" not in done.stderr and int(fields(done, "dgetrs", "uploaded")[0]) > 720000


def test_a_kept_product_meets_each_lapack_routines_guards():
    code = """n = 100
g = random.standard_normal((n, n)) / 50
s, b, pivots = np.eye(n) + g + g.T, np.ones((n, 2)), np.arange(n, dtype="i")
L = la.lapack
calls = [lambda a, f=f: f(a) for f in (L.dgetrf, L.dpotrf, L.dpotri, L.dpstrf, L.dtrtri, L.dtrcon, L.dgeqrf, L.dsyev,
         L.dsyevd, L.dsyevr, L.dsyevx, L.dgesvd, L.dgesdd)]
calls += [lambda a, f=f: f(a, b) for f in (L.dgesv, L.dposv, L.dpotrs, L.dtrtrs, L.dgels)]
calls += [lambda a, f=f: f(a, s) for f in (L.dsygv, L.dsygvd, L.dsygvx)]
calls += [lambda a: L.dgetrs(a, pivots, b), lambda a: L.dgetri(a, pivots), lambda a: L.dgecon(a, 1.0),
          lambda a: L.dpocon(a, 1.0), lambda a: L.dgeqrt(8, a), lambda a: L.dorgqr(a, b[:, 0]),
          lambda a: L.dormqr("L", "N", a, b[:, 0], b, 999), lambda a: L.dgeev(a, compute_vl=0),
          lambda a: L.dgelsd(a, b, 99999, 9999)]
for scale in (1, 1e160, np.nan):
    for call in calls:
        call(la.blas.dgemm(scale, s, np.eye(n)))
        print("DONE", file=sys.stderr, flush=True)"""
    # The calls that the CPU's routine makes come first.
    lines = [part.splitlines()[-1] for part in run_python(code, LIFTBLAS_GPU="always").stderr.split("DONE")[:-1]]
    assert len(lines) == 90 and all(" kept=" in line for line in lines[:30])
    assert all("reason=unfit-input" in line for line in lines[30:])


@simulated
@pytest.mark.usefixtures("tracking")
def test_a_loop_takes_the_same_routes_and_bits_whether_or_not_its_matrix_is_given_back():
    pauses = ("pass", "ctypes.CDLL(None).liftblas_release_gpu_memory()")
    steady, paused = (run_python(LOOP.replace("PAUSE", pause), **EAGER) for pause in pauses)
    assert (steady.stdout, routes(steady, "dgemv")) == (paused.stdout, routes(paused, "dgemv"))
    assert fields(steady, "dgemv", "by")[1:] == ["tracking"] * (routes(steady, "dgemv").count("gpu faster") - 1)
    assert [fields(done, "dgemv", "by").count(None) for done in (steady, paused)] == [1, 2]


@simulated
@pytest.mark.usefixtures("tracking")
def test_the_report_takes_a_loops_cpu_time_from_its_first_calls():
    code = "import numpy as np\nrandom = np.random\n" + LOOP.replace("PAUSE", "pass")
    command = [TOOL, "run", "--summary", "--json", sys.executable, "-c", code]
    report = json.loads(run(*command, LIFTBLAS_SIM_DELAY=-1, **EAGER).stderr)
    gemv = report["routines"]["dgemv"]
    saved = gemv["cpu_seconds"] / gemv["cpu_calls"] * gemv["gpu_calls"] - gemv["gpu_seconds"]
    assert report["cpu_speed_measured"] and report["estimated_seconds_saved"] == pytest.approx(saved, abs=0.01)


@pytest.mark.usefixtures("tracking")
def test_freed_and_resized_arrays_are_never_stale():
    done = run_python(
        """import gc
for round in range(30):
    a = np.zeros((400, 400))
    a += 0
    a[123, 200 + round] = 1
    for _ in range(3): assert (a @ np.arange(400.0))[123] == 200 + round
    a.resize((200 + round % 2 * 400, 400), refcheck=False)
    a[123, 7] = 1
    assert (a @ np.arange(400.0))[123] == 207 + round
    del a
    gc.collect()""",
        LIFTBLAS_GPU="always",
    )
    assert fields(done, "dgemv", "by").count("tracking") >= 10


def test_without_tracking_the_hash_serves_and_all_say_why():
    code = SECCOMP + "a = random.random((1500, 1500))\nfor _ in range(60): a @ a[:, :10].copy()"
    done = run_python(code, LIFTBLAS_GPU="always")
    assert fields(done, "dgemm", "by") == [None] + ["hash"] * 59 and 'untracked="the program runs under' in done.stderr
    start = "import ctypes, numpy as np\nrandom = np.random\n"
    variables = {"LIFTBLAS_GPU": "always", "LIFTBLAS_SIM_DELAY": -1}
    report = json.loads(run(TOOL, "run", "--summary", "--json", sys.executable, "-c", start + code, **variables).stderr)
    assert report["kept"] == {"calls": 59, "tracked_calls": 0, "bytes": 59 * 1500 * 1510 * 8}
    assert "seccomp" in report["untracked"]
    for command in (["doctor"], ["explain", "dgemv", "9000"]):
        launch = f"import ctypes, os, sys\n{SECCOMP}os.execv(sys.argv[1], sys.argv[1:])"
        assert "seccomp" in run(sys.executable, "-c", launch, TOOL, *command, status=None).stdout
