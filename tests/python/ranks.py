"""Starts MPI jobs under `liftblas run`."""

import re
import sys
from collections import Counter
from pathlib import Path

from conftest import SOURCE, SYSTEM, TOOL, run

# Shared memory only, so no network is needed.
MPIRUN = [
    "mpirun.openmpi",
    "--allow-run-as-root",
    "--oversubscribe",
    "--mca",
    "btl",
    "self,vader",
    "--mca",
    "mpi_yield_when_idle",
    "1",
]
SETTINGS = {"LIFTBLAS_GPU": "always", "LIFTBLAS_LOG": "calls", "LIFTBLAS_SIM_DELAY": -1, "OPENBLAS_NUM_THREADS": 1}
PRODUCTS = ["gemm", "trsm", "potrf", "trtri"]
SOLVERS = ["getrf", "gesv", "syevd", "syevx", "sygvx"]


def symbol(letter, name):
    return f"p{letter}{name.replace('sy', 'he') if letter in 'cz' else name}"


def linked_library():
    folder = Path.cwd()
    names = [symbol(letter, name) + "_" for letter in "sdcz" for name in PRODUCTS + SOLVERS]
    jumps = [f".globl linked_{name}\nlinked_{name}: jmp {name}@PLT\n" for name in names]
    (folder / "linked.s").write_text("".join(jumps) + '.section .note.GNU-stack,""\n')
    run("gcc", "-shared", "-o", folder / "linked.so", folder / "linked.s", "-l:libscalapack-openmpi.so.2.2")
    return folder / "linked.so"


def on_four_ranks(rounds, first_rank=(), **settings):
    """Counts the log's lines by routine, route and reason. `first_rank` has settings of its own."""
    program = [TOOL, "run", sys.executable, SOURCE / "tests/clients/distributed.py", linked_library(), rounds]
    done = run(*MPIRUN, "-n", 1, "env", *first_rank, *program, ":", "-n", 3, *program, **SETTINGS | settings)
    assert done.stdout.count("all right") == 4
    return Counter(re.findall(r"liftblas: (p\w+) [^\n]*?route=(\w+) reason=(\S+)", done.stderr)), done.stderr


def taken(calls):
    return {name for name, route, _ in calls if route == "gpu"}


def run_tester(name, data, launcher=MPIRUN, **settings):
    """One of ScaLAPACK's own, whose every test must pass. Returns the log."""
    testers = SYSTEM / "scalapack/openmpi-tests"
    # Their estimates of the condition hang on OpenBLAS in single precision, also without us.
    text = re.sub(r"(?m)^T(?=\s.*Cond)", "F", (testers / data).read_text())
    Path(Path(data).name).write_text(text)
    done = run(*launcher, "-n", 4, TOOL, "run", testers / name, timeout=240, **SETTINGS | settings)
    if "PBLAS" in name:
        assert re.search(r"GEMM +(\d+) +\1 +0 +0.*TRSM +(\d+) +\2 +0 +0", done.stdout, re.DOTALL), done.stdout[-2000:]
    else:
        assert re.search(r" [1-9]\d* tests completed and passed", done.stdout), done.stdout[-2000:]
        assert " 0 tests completed and failed" in done.stdout, re.findall(".*FAILED.*", done.stdout)[:9]
    return done.stderr
