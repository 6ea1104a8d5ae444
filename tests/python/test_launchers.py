"""`liftblas run` changes nothing of a program's signals, memory or cards."""

import os
import signal
import subprocess
import sys
import time
from pathlib import Path

import pytest
from conftest import TOOL, routes, run

POLICY = Path("/sys/kernel/mm/transparent_hugepage/enabled")
on_request = pytest.mark.skipif(not POLICY.exists() or "[madvise]" not in POLICY.read_text(), reason="no huge pages")

# Says each signal that it gets, until its input ends.
LISTENER = """import os, signal, sys
for number in signal.SIGTERM, signal.SIGINT, signal.SIGWINCH, signal.SIGRTMIN:
    signal.signal(number, lambda number, _: os.write(1, b"%d\\n" % number))
print(os.getpid(), flush=True)
sys.stdin.read()"""


@pytest.fixture
def job():
    command = [TOOL, "run", "--summary", sys.executable, "-c", LISTENER]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, process_group=0) as process:
        process.program = int(process.stdout.readline())
        yield process
        process.kill()


def wait_for_state(process, states):
    for _ in range(1000):
        stat = Path(f"/proc/{process}/stat")
        if (stat.read_text().rpartition(") ")[2][0] if stat.exists() else "X") in states:
            return
        time.sleep(0.01)
    pytest.fail(f"process {process} is in none of the states {states}")


@pytest.mark.parametrize("send", [os.kill, os.killpg])
def test_under_a_summary_each_signal_arrives_once(job, send):
    for number in signal.SIGTERM, signal.SIGINT, signal.SIGWINCH, signal.SIGRTMIN:
        send(job.pid, number)
        assert int(job.stdout.readline()) == number
        time.sleep(0.15)
    assert job.communicate()[0] == b"" and job.returncode == 0


def test_the_tool_stops_and_goes_on_with_its_program(job):
    for number, states in (signal.SIGTSTP, "T"), (signal.SIGCONT, "SR"):
        os.killpg(job.pid, number)
        for process in job.program, job.pid:
            wait_for_state(process, states)
    assert job.communicate()[0] == b"" and job.returncode == 0


def test_the_program_does_not_outlive_a_killed_tool(job):
    job.kill()
    assert job.stdout.read() == b""


@on_request
def test_huge_pages_come_only_when_asked_for_and_the_users_tunables_stay():
    def tunables(given, *flags):
        return run(TOOL, "run", *flags, "printenv", "GLIBC_TUNABLES", GLIBC_TUNABLES=given).stdout.strip()

    other = "glibc.malloc.arena_max=2"
    assert tunables(other) == tunables(other, "--no-huge-pages") == other
    assert tunables(other, "--huge-pages") == other + ":glibc.malloc.hugetlb=1"
    assert tunables("glibc.malloc.hugetlb=0", "--huge-pages") == "glibc.malloc.hugetlb=0"


@on_request
def test_the_report_suggests_huge_pages_to_a_program_that_waits_for_page_faults():
    command = ["octave-cli", "--norc", "--no-history", "--eval", "rand(9) * rand(9); for i = 1:8 a = ones(5000); end"]
    assert "--huge-pages" in run(TOOL, "run", "--summary", *command).stderr
    assert "--huge-pages" not in run(TOOL, "run", "--summary", "--huge-pages", *command).stderr


@pytest.mark.parametrize(("own_cards", "route"), [("2", "gpu always"), ("0,1,2,3", "cpu no-memory")])
def test_a_rank_that_a_wrapper_gives_a_card_has_it_whole(own_cards, route):
    rank = f"env OMPI_COMM_WORLD_LOCAL_RANK=2 OMPI_COMM_WORLD_LOCAL_SIZE=4 CUDA_VISIBLE_DEVICES={own_cards}"
    code = "import numpy as np; np.linalg.eigh(np.eye(440))"
    settings = {"LIFTBLAS_GPU": "always", "LIFTBLAS_LOG": "calls", "LIFTBLAS_SIM_MEMORY": 16 << 20}
    launcher = ["sh", "-c", f'{rank} "$@"; exit', "sh", TOOL, "run", sys.executable, "-c", code]
    assert routes(run(*launcher, CUDA_VISIBLE_DEVICES="0,1,2,3", **settings), "dsyevd") == [route]
