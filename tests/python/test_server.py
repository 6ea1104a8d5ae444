"""liftblas-server, as programs meet it or rather do not."""

import os
import shutil
import signal
import subprocess
import sys
import time
import uuid
from pathlib import Path

import pytest
from conftest import BUILD, SOURCE, TOOL, routes, run, run_python, simulated

START = """import ctypes, os, signal, sys, time, numpy as np
lift = ctypes.CDLL(None)
def multiply(n=200):
    a = np.arange(n * n, dtype=float).reshape(n, n) % 7
    assert np.array_equal(a @ a.copy(), np.einsum("ik,kj->ij", a, a))
def servers():
    def is_ours(folder):
        try: return os.environ["MARK"] in open(folder + "/environ").read() and "server" in open(folder + "/comm").read()
        except (OSError, ValueError): return False
    return [int(name) for name in os.listdir("/proc") if name.isdigit() and is_ours("/proc/" + name)]
def comes_true(condition):
    for _ in range(2000):
        if condition(): return True
        time.sleep(0.01)
"""
AHEAD = [TOOL, "run"]
ON_DEMAND = ["env", f"LD_PRELOAD={BUILD}/lib/libliftblas-guest.so.1"]
each_start = pytest.mark.parametrize("launcher", [AHEAD, ON_DEMAND], ids=["ahead", "on demand"])


def marked():
    """The processes of this test."""

    def has_mark(process):
        try:
            return os.environ["MARK"].encode() in (process / "environ").read_bytes()
        except OSError:
            return False

    return [process for process in Path("/proc").glob("[0-9]*") if has_mark(process)]


@pytest.fixture(autouse=True)
def nothing_is_left(monkeypatch, clean_environment):
    monkeypatch.setenv("MARK", uuid.uuid4().hex)
    monkeypatch.setenv("LIFTBLAS_GPU", "always")
    monkeypatch.setenv("LIFTBLAS_LOG", "calls")
    yield
    deadline = time.monotonic() + 10
    while marked():
        assert time.monotonic() < deadline, "a process was left behind"
        time.sleep(0.02)


def on_gpu(launcher, code, calls=1, **variables):
    done = run(*launcher, sys.executable, "-c", START + code, timeout=60, **variables)
    assert routes(done, "dgemm") == ["gpu always"] * calls and "liftblas: warning" not in done.stderr
    return done


@each_start
def test_the_program_has_no_child_no_sigchld_and_no_device_code(launcher):
    code = """signal.signal(signal.SIGCHLD, lambda *_: os._exit(9))
multiply()
server, = servers()
try: os.wait(); sys.exit(8)
except ChildProcessError: pass
mapped = open("/proc/self/maps").read()
assert not any(name in mapped for name in ("libcuda", "libcublas", "libcusolver", "libnvidia", "simulated-device"))
assert os.getsid(server) != os.getsid(0) and os.readlink(f"/proc/{server}/cwd") == "/"
assert "LD_PRELOAD" not in open(f"/proc/{server}/environ").read()
assert {os.readlink(f"/proc/{server}/fd/{stream}") for stream in range(3)} == {"/dev/null"}
lift.liftblas_release_gpu_memory()
assert comes_true(lambda: not servers())
multiply()"""
    on_gpu(launcher, code, calls=2)


@each_start
@pytest.mark.parametrize("role", ["subreaper", "init"])
def test_a_program_that_adopts_orphans_gets_none(launcher, role):
    subreaper = "import ctypes, os, sys; ctypes.CDLL(None).prctl(36, 1, 0, 0, 0); os.execvp(sys.argv[1], sys.argv[1:])"
    prefix = [sys.executable, "-c", subreaper] if role == "subreaper" else ["unshare", "-rpf", "--mount-proc"]
    if run(*prefix, "true", status=None).returncode != 0:
        pytest.skip("needs a namespace of its own")
    code = """signal.signal(signal.SIGCHLD, lambda *_: os._exit(9))
for _ in range(2):
    multiply()
    try: os.wait(); sys.exit(8)
    except ChildProcessError: lift.liftblas_release_gpu_memory()
    assert comes_true(lambda: not servers())
    time.sleep(0.1)"""
    on_gpu([*prefix, *launcher], code, calls=2)


@each_start
def test_a_program_may_close_its_descriptors_and_daemonise(launcher):
    code = """multiply()
os.closerange(3, 1024)
multiply()
if os.fork(): os._exit(0)
os.setsid()
time.sleep(0.3)
multiply()"""
    on_gpu(launcher, code, calls=3)


@each_start
def test_forked_and_spawned_workers_share_one_server_and_outlive_each_other(launcher, tmp_path):
    (tmp_path / "worker.py").write_text(START + "multiply(); assert len(servers()) == 1")
    code = """multiply()
def start(work):
    if (child := os.fork()) == 0: work(); os._exit(0)
    return child
def for_ever():
    os.dup2(os.open(os.devnull, os.O_WRONLY), 2)
    while True: multiply(300)
killed, stopped = start(for_ever), start(for_ever)
time.sleep(0.5)
os.kill(killed, signal.SIGKILL), os.kill(stopped, signal.SIGSTOP)
workers = [start(multiply) for _ in range(7)] + [start(lambda: os.execv(sys.executable, [sys.executable, "worker.py"]))]
assert all(os.waitpid(worker, 0)[1] == 0 for worker in workers) and len(servers()) == 1
os.kill(stopped, signal.SIGKILL)"""
    on_gpu(launcher, code, calls=9)


@each_start
def test_nothing_is_left_after_sigkill_in_mid_call(launcher):
    command = [*launcher, sys.executable, "-c", START + "while True: multiply(300)"]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as program:
        assert "route=gpu" in program.stderr.readline()
        program.send_signal(signal.SIGKILL)


@each_start
def test_separate_jobs_have_separate_servers_and_ranks_share_one(launcher, tmp_path):
    code = """multiply()
open(sys.argv[1], "w").close()
assert comes_true(lambda: os.path.exists("0") and os.path.exists("1"))
print(len(servers()), flush=True)
open(sys.argv[1] + "-counted", "w").close()
assert comes_true(lambda: os.path.exists("0-counted") and os.path.exists("1-counted"))"""
    for variables, count in ("", "2"), ("OMPI_COMM_WORLD_LOCAL_SIZE=2 OMPI_COMM_WORLD_LOCAL_RANK=$rank", "1"):
        script = f'mkdir {count}; cd {count}; for rank in 0 1; do {variables} "$@" $rank & done; wait'
        assert (
            run("sh", "-c", script, "sh", *launcher, sys.executable, "-c", START + code).stdout.split() == [count] * 2
        )
        while marked():
            time.sleep(0.02)


def test_only_a_launcher_starts_a_server_before_a_large_call():
    code = START + "multiply(20); time.sleep(0.3); print(len(servers()))"
    for launcher, mode, count in (ON_DEMAND, "auto", 0), (AHEAD, "off", 0), (AHEAD, "auto", 1):
        assert int(run(*launcher, sys.executable, "-c", code, LIFTBLAS_GPU=mode).stdout) == count


def test_with_a_server_ahead_the_first_large_call_does_not_pay_for_the_start():
    code = START + "a = np.ones((1500, 1500)); a @ a.copy()"
    for launcher, route in (AHEAD, "gpu faster"), (ON_DEMAND, "cpu start-up"):
        assert routes(run(*launcher, sys.executable, "-c", code, LIFTBLAS_GPU="auto"), "dgemm") == [route]


def test_cards_that_the_program_chooses_are_obeyed_and_the_server_for_others_ends():
    code = """assert comes_true(servers)
first, = servers()
os.environ["CUDA_VISIBLE_DEVICES"] = "0,"
multiply()
assert comes_true(lambda: first not in servers())
assert "CUDA_VISIBLE_DEVICES=0,\\0" in open(f"/proc/{servers()[0]}/environ").read()"""
    on_gpu(AHEAD, code)


@simulated
def test_a_card_in_an_exclusive_mode_is_given_back_when_the_program_loads_cuda(tmp_path):
    run("cc", "-shared", "-xc", "/dev/null", "-Wl,-soname,libcuda.so.1", "-o", tmp_path / "libcuda.so.1")
    code = """assert comes_true(lambda: not servers())
multiply()
assert servers()
ctypes.CDLL("./libcuda.so.1")
assert comes_true(lambda: not servers())
multiply()"""
    assert routes(run_python(START + code, LIFTBLAS_SIM_EXCLUSIVE=1), "dgemm") == ["gpu always", "cpu busy"]


@pytest.mark.skipif(os.geteuid() != 0, reason="needs root")
def test_a_client_that_changes_its_user_leaves_and_the_server_refuses_other_users():
    code = """import socket
multiply()
name = os.environ["LIFTBLAS_FAMILY"].split(":", 2)[2]
os.setuid(65534)
with socket.socket(socket.AF_UNIX, socket.SOCK_SEQPACKET) as stranger:
    stranger.connect("\\0" + name)
    assert stranger.recv(1000) == b""
multiply()
assert comes_true(lambda: name not in open("/proc/net/unix").read())"""
    assert routes(run(*AHEAD, sys.executable, "-c", START + code), "dgemm")[0] == "gpu always"


@pytest.mark.parametrize("content", [None, "#!/bin/sh\n"], ids=["missing", "another program"])
def test_a_server_that_cannot_start_means_the_cpu_and_a_reason(content, tmp_path):
    shutil.copytree(BUILD / "lib", tmp_path / "lib", symlinks=True)
    (tmp_path / "bin").mkdir()
    tool, server = shutil.copy(TOOL, tmp_path / "bin"), tmp_path / "lib/liftblas-server"
    server.unlink() if content is None else server.write_text(content)
    done = run(tool, "run", "--summary", sys.executable, "-c", START + "multiply()")
    assert routes(done, "dgemm") == ["cpu no-gpu"] and done.stderr.count("liftblas-server cannot be started") > 1
    assert "liftblas-server beside its libraries" in run(tool, "doctor", status=1).stdout


def test_mpirun_and_pipes_end_as_usual():
    run("cc", SOURCE / "tests/clients/bare_product.c", "-l:libblas.so.3")
    ranks = 'mpirun --allow-run-as-root --oversubscribe -n 2 "$0" run ./a.out 2>&1 | cat'
    assert run("sh", "-c", ranks, TOOL, timeout=60).stdout.count("route=gpu") == 2
