"""The Python package, built as a wheel and installed beside this Python's NumPy."""

import re
import sys
import sysconfig

import pytest
from conftest import SOURCE, run

ALWAYS = {"LIFTBLAS_GPU": "always", "LIFTBLAS_LOG": "calls"}


@pytest.fixture(scope="module")
def python(tmp_path_factory):
    folder = tmp_path_factory.mktemp("a package")
    run(sys.executable, "-m", "pip", "wheel", "-q", "--no-deps", "-w", folder, SOURCE, timeout=900)
    run(sys.executable, "-m", "venv", "--without-pip", folder / "a venv")
    python = folder / "a venv/bin/python"
    run(sys.executable, "-m", "pip", "--python", python, "install", "-q", *folder.glob("*.whl"))
    (next(folder.glob("*/lib/*/site-packages")) / "outer.pth").write_text(sysconfig.get_path("purelib"))
    return python


def test_the_readmes_example_runs(python):
    example = re.search(r"```python\n(.*?)```", (SOURCE / "README.md").read_text(), re.DOTALL)[1]
    done = run(python, "-c", re.sub(r"\b4000\b", "100", example), **ALWAYS)
    assert "gpu='ready'" in done.stdout and "gpu_calls=1, cpu_calls=1" in done.stdout


def test_it_says_when_numpy_came_first(python):
    code = "import numpy, liftblas; numpy.ones((9, 8)) @ numpy.ones((8, 7)); print(liftblas.status().active)"
    assert run(python, "-c", code).stdout == "False\n"
    lifted = run(python, "-m", "liftblas", "-c", code, **ALWAYS)
    assert lifted.stdout == "True\n" and "route=gpu" in lifted.stderr


def test_gpu_off_nests_and_outlives_no_exception(python):
    code = """import contextlib, liftblas, numpy as np
def on_gpu():
    before = liftblas.counters().gpu_calls
    np.ones((9, 8)) @ np.ones((8, 7))
    return liftblas.counters().gpu_calls > before
with contextlib.suppress(ZeroDivisionError), liftblas.gpu_off():
    with liftblas.gpu_off():
        assert not on_gpu()
    assert not on_gpu()
    1 / 0
assert on_gpu() and liftblas.counters().device_bytes > 0
liftblas.release_gpu_memory()
assert liftblas.counters().device_bytes == 0"""
    run(python, "-c", code, **ALWAYS)
    assert "GPU ready" in run(python, "-m", "liftblas", "--status").stdout


def test_the_jupyter_kernel_starts_with_it(python):
    code = """from jupyter_client.manager import KernelManager
manager = KernelManager(kernel_name='liftblas', transport='ipc')
manager.start_kernel()
client = manager.client()
client.start_channels()
client.wait_for_ready(60)
client.execute_interactive('import numpy as n; n.ones((9, 8)) @ n.ones((8, 7));')
client.execute_interactive('import liftblas; print(liftblas.counters())')
manager.shutdown_kernel(now=True)"""
    assert "gpu_calls=1" in run(python, "-c", code, LIFTBLAS_GPU="always").stdout
