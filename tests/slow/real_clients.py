"""The real clients and the ways into them. As a program, times the named ones, or all, with no GPU.

The wheels are this Python's. The other environments are in LIFTBLAS_TEST_CLIENTS, as tests/slow/clients makes them."""

import functools
import os
import shutil
import statistics
import sys
import tempfile
import time
from array import array
from pathlib import Path
from typing import NamedTuple

sys.path.insert(0, str(Path(__file__).resolve().parents[1] / "python"))
from conftest import BUILD, SOURCE, TOOL, run

ENVIRONMENTS = Path(os.getenv("LIFTBLAS_TEST_CLIENTS", "/nonexistent"))
LIB = BUILD.resolve() / "lib"
JOBS = SOURCE / "tests/clients/jobs.py"
SCRATCH = tempfile.TemporaryDirectory()


class Client(NamedTuple):
    command: list
    ways: tuple
    products: dict  # by routine, m * n * k at scale 1
    tolerance: float = 1e-12
    bundled_by: Path | str | None = None


GUEST = ("run", "module", "import")
PROVIDER = ("provider", "preloaded", "provider+run")
GEMMS = {"dgemm": 9 * 8 * 7, "zgemm": 9 * 8 * 7}
USUAL = GEMMS | {"dsyrk": 8 * 8 * 9}
CLIENTS = {
    "pypi-numpy": Client([sys.executable, JOBS, "numpy"], GUEST, USUAL),
    "pypi-scipy": Client([sys.executable, JOBS, "scipy"], GUEST, {"dgemm": 9 * 8 * 7, "dtrsm": 8 * 7 * 8}),
    "pypi-torch": Client([sys.executable, JOBS, "torch"], GUEST, GEMMS),
    "pypi-pyscf": Client([sys.executable, JOBS, "pyscf"], GUEST, GEMMS),
    "pypi-faiss": Client([sys.executable, JOBS, "faiss"], GUEST, {"sgemm": 9 * 8 * 7}, 1e-4),
    "conda-openblas": Client([ENVIRONMENTS / "conda-openblas/bin/python", JOBS, "numpy"], GUEST, USUAL),
    "conda-mkl": Client([ENVIRONMENTS / "conda-mkl/bin/python", JOBS, "numpy"], GUEST, USUAL),
    "debian-numpy": Client(["/usr/bin/python3", JOBS, "numpy"], (*GUEST, *PROVIDER, "provider+import"), USUAL),
    "debian-octave": Client(["octave-cli", "--norc", "-H", JOBS.with_name("job.m")], ("run", *PROVIDER), USUAL),
    "debian-r": Client(["Rscript", JOBS.with_name("job.R")], ("run", *PROVIDER), USUAL),
    "bundle-debian": Client(
        ["numpy"], ("bundled", "bundled+run"), USUAL, bundled_by=ENVIRONMENTS / "debian/bin/python"
    ),
    "bundle-wheel": Client(["numpy"], ("run",), USUAL, bundled_by=sys.executable),
}


@functools.cache
def package_folder():
    """The Python package over this build's libraries, which spares compiling a wheel."""
    folder = Path(SCRATCH.name, "package")
    shutil.copytree(SOURCE / "python/liftblas", folder / "liftblas")
    (folder / "liftblas/lib").symlink_to(LIB)
    return folder


@functools.cache
def bundle(python, with_provider):
    folder = Path(tempfile.mkdtemp(dir=SCRATCH.name))
    unwanted = [f"--exclude-module={name}" for name in ("scipy", "torch", "pyscf", "faiss", "liftblas")]
    places = [f"--{kind}path={folder}/{kind}" for kind in ("dist", "work", "spec")]
    command = [python, "-m", "PyInstaller", *unwanted, *places, JOBS]
    if with_provider:
        run(*command, f"--add-binary={LIB}/liftblas-server:.", LD_LIBRARY_PATH=LIB)
    else:
        run(*command)
    # Or the bundle would work only where the build is.
    assert bool(list(folder.glob("dist/**/libliftblas-core.so.*"))) == with_provider
    return folder / "dist/jobs/jobs"


class Outcome(NamedTuple):
    results: array
    log: str
    product_seconds: float
    whole_seconds: float


def run_job(client, way, scale, **variables):
    """`way` is "" for none, or several joined by +."""
    ways = way.split("+")
    command = list(client.command)
    if client.bundled_by:
        command.insert(0, bundle(client.bundled_by, "bundled" in ways))
    if "module" in ways:
        command[1:1] = ["-m", "liftblas"]
        variables["PYTHONPATH"] = package_folder()
    if "import" in ways:
        variables |= {"PYTHONPATH": package_folder(), "JOB_IMPORTS_LIFTBLAS": 1}
    if "run" in ways:
        command = [TOOL, "run", *command]
    if "provider" in ways:
        variables |= {"LD_LIBRARY_PATH": LIB, "R_LD_LIBRARY_PATH": f"{LIB}:/usr/lib/R/lib"}
    if "preloaded" in ways:
        variables["LD_PRELOAD"] = LIB / "libblas.so.3"
    with tempfile.NamedTemporaryFile() as file:
        start = time.perf_counter()
        done = run(*command, scale, file.name, **variables)
        seconds = time.perf_counter() - start
        results = array("d", Path(file.name).read_bytes())
    assert len(results) > 0
    return Outcome(results, done.stderr, float(done.stdout), seconds)


def report_times(name, rounds=5):
    client = CLIENTS[name]
    ways = ["", *(way for way in client.ways if "+" not in way)]
    outcomes = {way: [] for way in ways}
    for _ in range(rounds):
        # To and fro, so that a drift of the machine hits all sides alike.
        ways.reverse()
        for way in ways:
            outcome = run_job(client, way, 60, JOB_REPEATS=10, CUDA_VISIBLE_DEVICES="")
            outcomes[way].append((outcome.product_seconds, outcome.whole_seconds))
    plain = outcomes.pop("")
    for way, times in outcomes.items():
        columns = []
        for i in (0, 1):
            own = min(seconds[i] for seconds in plain)
            best = min(seconds[i] for seconds in times) / own
            median = statistics.median(ours[i] / theirs[i] for ours, theirs in zip(times, plain, strict=True))
            columns.append(f"{own:9.4f}{best:7.2f}{median:7.2f}")
        print(f"{name:16}{way:10}", *columns, flush=True)


if __name__ == "__main__":
    print(f"{'':26} {'the products':>23} {'the whole program':>23}\n{'':26}", *["  alone/s   best median"] * 2)
    for name in sys.argv[1:] or CLIENTS:
        report_times(name)
