"""CTest names the build in LIFTBLAS_TEST_BUILD, and for the label gpu sets LIFTBLAS_TEST_DEVICE."""

import os
import re
import subprocess
import sys
from pathlib import Path

import pytest

SOURCE = Path(__file__).resolve().parents[2]
BUILD = Path(os.getenv("LIFTBLAS_TEST_BUILD", SOURCE / "build"))
TOOL = Path(os.getenv("LIFTBLAS_TEST_TOOL", BUILD / "bin/liftblas"))
SYSTEM = Path("/usr/lib/x86_64-linux-gnu")
ON_REAL_GPU = os.getenv("LIFTBLAS_TEST_DEVICE") == "gpu"

simulated = pytest.mark.skipif(ON_REAL_GPU, reason="needs no real GPU")


def pytest_sessionstart():
    has_driver = Path("/dev/nvidiactl").exists() or Path("/dev/dxg").exists()
    if ON_REAL_GPU and not (has_driver and list(BUILD.glob("lib/libliftblas-cuda*.so"))):
        pytest.exit("skipped: there is no NVIDIA driver, or no CUDA module was built", 77)


@pytest.fixture(autouse=True)
def clean_environment(monkeypatch, tmp_path):
    for name in [name for name in os.environ if name.startswith("LIFTBLAS_")]:
        monkeypatch.delenv(name)
    # Unbuffered, print writes a line in pieces, and those of two processes mix.
    monkeypatch.delenv("PYTHONUNBUFFERED", raising=False)
    monkeypatch.setenv("XDG_CONFIG_HOME", str(tmp_path / "config"))
    if not ON_REAL_GPU:
        monkeypatch.setenv("LIFTBLAS_DEVICE_MODULE", str(BUILD / "tests/libsimulated-device.so"))
    monkeypatch.chdir(tmp_path)


def run(*command, status=0, timeout=300, **variables):
    """Requires that exit status, unless it is None."""
    environment = os.environ | {name: str(value) for name, value in variables.items()}
    done = subprocess.run(list(map(str, command)), env=environment, capture_output=True, text=True, timeout=timeout)
    assert status is None or done.returncode == status, (done.stdout + done.stderr)[-3000:]
    return done


def run_python(code, **variables):
    """Under `liftblas run`, with each call in the log. Requires that there is no warning."""
    start = "import ctypes, os, sys, numpy as np, scipy.linalg as la\nrandom = np.random.default_rng(1)\n"
    variables = {"LIFTBLAS_LOG": "calls", "LIFTBLAS_SIM_DELAY": -1} | variables
    done = run(TOOL, "run", sys.executable, "-c", start + code, **variables)
    assert "liftblas: warning" not in done.stderr
    return done


def routes(done, routine):
    """Such as "cpu small", for each of its calls in the log."""
    return [" ".join(found) for found in re.findall(rf" {routine} .*route=(\S+) reason=(\S+)", done.stderr)]
