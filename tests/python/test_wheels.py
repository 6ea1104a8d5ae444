"""PyPI's NumPy and SciPy, which this Python has, under `liftblas run`."""

import importlib.util
import os
import re
import sys
from pathlib import Path

import pytest
from conftest import SOURCE, TOOL, run, simulated

ALWAYS = {"LIFTBLAS_GPU": "always", "LIFTBLAS_LOG": "calls"}
PRODUCTS = SOURCE / "tests/clients/products.py"
RUNS_ALL = os.getenv("LIFTBLAS_TEST_ALL") == "1"


def python(code, **variables):
    return run(TOOL, "run", sys.executable, "-c", code, **variables)


def test_numpy_and_scipy_share_one_gpu_and_one_summary():
    code = f"""exec(open('{PRODUCTS}').read())
from scipy.linalg import blas
assert (blas.dtrmm(2, np.eye(90), a) == 2 * a).all()"""
    log = python(code, LIFTBLAS_GPU="always", LIFTBLAS_LOG="summary").stderr
    assert log.count("summary for") == 1 and "on the CPU" not in log
    assert all(re.search(rf"{name} +[1-9]", log) for name in ("dgemm", "cgemm", "ssyrk", "dtrmm"))


def test_a_cpu_call_keeps_the_wheels_bits_and_threads():
    code = """import hashlib, numpy as np, scipy.linalg.blas as blas, threadpoolctl
a = np.random.default_rng(1).random((300, 300))
for limit in (1, 2):
    with threadpoolctl.threadpool_limits(limit):
        results = a @ a, a.T @ a, blas.dgemm(1, a, a), a[:4, :4] @ a[:4, :4]
        print(hashlib.sha1(b''.join(r.tobytes() for r in results)).hexdigest())
print(sorted((p['filepath'], p['num_threads']) for p in threadpoolctl.threadpool_info()))"""
    lifted = python(code, LIFTBLAS_GPU="off", LIFTBLAS_LOG="calls")
    assert lifted.stderr.count("route=cpu") == 8
    assert lifted.stdout == run(sys.executable, "-c", code).stdout


def test_threadpoolctl_also_limits_the_copy_threads():
    code = """import glob, numpy as np, threadpoolctl
with threadpoolctl.threadpool_limits(1):
    np.ones((200, 100)) @ np.ones((100, 200))
assert not any('liftblas-copy' in open(f).read() for f in glob.glob('/proc/self/task/*/comm'))"""
    assert "route=gpu" in python(code, **ALWAYS).stderr


def test_a_bad_argument_is_reported_as_the_wheel_reports_it():
    # SciPy's Python wrappers check the arguments first; those for Cython do not.
    code = """import ctypes as c, scipy.linalg.cython_blas as blas
capsule = c.py_object(blas.__pyx_capi__['dgemm'])
c.pythonapi.PyCapsule_GetName.restype = c.pythonapi.PyCapsule_GetPointer.restype = c.c_void_p
name = c.c_void_p(c.pythonapi.PyCapsule_GetName(capsule))
dgemm = c.PYFUNCTYPE(None)(c.pythonapi.PyCapsule_GetPointer(capsule, name))
one, x, y = c.byref(c.c_int(1)), c.byref(c.c_double(1)), c.byref(c.c_double(1))
for m in (1, -1):
    dgemm(b'N', b'N', c.byref(c.c_int(m)), one, one, x, x, one, x, one, x, y, one)"""
    plain = run(sys.executable, "-c", code, status=None)
    lifted = python(code, status=plain.returncode, LIFTBLAS_LOG_FILE=Path("log").resolve(), **ALWAYS)
    assert "route=gpu" in Path("log").read_text()
    assert (lifted.stdout, lifted.stderr) == (plain.stdout, plain.stderr) and plain.stdout + plain.stderr


@pytest.mark.parametrize("method", ["fork", "spawn"])
def test_multiprocessing(method):
    Path("pool.py").write_text(f"""import multiprocessing, numpy as np
def total(n): return (np.ones((n, n)) @ np.full((n, n), 2.0)).sum()
if __name__ == '__main__':
    assert total(60) == 2 * 60**3
    with multiprocessing.get_context('{method}').Pool(2) as pool:
        assert pool.map(total, range(50, 56)) == [2 * n**3 for n in range(50, 56)]
    assert total(60) == 2 * 60**3""")
    assert "m=51 n=51 k=51 trans=NN route=gpu" in run(TOOL, "run", sys.executable, "pool.py", **ALWAYS).stderr


@pytest.mark.skipif(not importlib.util.find_spec("torch"), reason="needs PyTorch")
@pytest.mark.parametrize("order", ["{torch}\n{numpy}", "{numpy}\n{torch}\n{numpy}"])
def test_pytorch_may_be_imported_before_or_after(order):
    torch = """import torch
for device in ['cpu'] + ['cuda'] * torch.cuda.is_available():
    x = torch.ones(300, 300, device=device)
    assert (x @ x == 300).all()"""
    log = python(order.format(torch=torch, numpy=f"exec(open('{PRODUCTS}').read())"), **ALWAYS).stderr
    assert "route=gpu" in log and "route=cpu" not in log


@simulated
def test_a_child_that_makes_no_call_loads_nothing_more():
    assert "liftblas-core" not in python("import os; os.system('cat /proc/self/maps')").stdout


def test_the_wheels_own_tests_pass_as_without_liftblas():
    """With LIFTBLAS_TEST_ALL=1 all of NumPy's linalg tests run, which takes minutes on the simulated device."""
    selection = "matmul or dot or blas or " + ("linalg" if RUNS_ALL else "TestSolve or TestMatrixPower or TestMultiDot")
    modules = ["numpy._core.tests.test_multiarray", "numpy.linalg.tests.test_linalg", "scipy.linalg.tests.test_blas"]
    command = [
        sys.executable,
        "-m",
        "pytest",
        "-q",
        "-m",
        "not slow",
        "-k",
        f"({selection}) and not huge",
        "--pyargs",
        *modules,
    ]
    plain = run(*command, status=None, timeout=900)
    log = Path("log").resolve()
    settings = {"LIFTBLAS_GPU": "always", "LIFTBLAS_LOG": "summary", "LIFTBLAS_LOG_FILE": log, "LIFTBLAS_SIM_DELAY": -1}
    lifted = run(TOOL, "run", *command, status=plain.returncode, timeout=900, **settings)
    counts = [re.findall(r"(\d+) (passed|failed|error)", done.stdout.splitlines()[-1]) for done in (plain, lifted)]
    print(counts, log.read_text())
    assert counts[0] == counts[1] and int({kind: count for count, kind in counts[0]}["passed"]) > 200
    assert re.search(r"dgemm +[1-9]", log.read_text())
