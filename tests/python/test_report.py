"""The report of `liftblas run --summary`, and the same as a Python object."""

import json
import os
import re
import shutil
import signal
import subprocess
import sys
import time
from pathlib import Path

import pytest
from conftest import BUILD, SOURCE, SYSTEM, TOOL, run

START = "import os, time, numpy as np; a = np.random.default_rng(1).random((200, 200))\n"
ALWAYS = {"LIFTBLAS_GPU": "always", "LIFTBLAS_SIM_DELAY": -1}
# With one thread, the products below are worth a GPU on any machine.
ONE_THREAD = {"OPENBLAS_NUM_THREADS": 1}
NO_GPU = {"LIFTBLAS_DEVICE_MODULE": "", "CUDA_VISIBLE_DEVICES": ""} | ONE_THREAD


def report(code, *flags, status=0, **variables):
    Path("job.py").write_text(START + code)
    command = [TOOL, "run", "--summary", "--json", *flags, sys.executable, "job.py"]
    return json.loads(run(*command, status=status, **variables).stderr)


def test_it_has_the_shares_and_the_costliest_calls_with_their_shapes():
    code = "for _ in range(3): a @ a\nnp.linalg.solve(a[:9, :9], a[0, :9]); time.sleep(0.3)"
    data = report(code, **ALWAYS)
    assert data["seconds"] > 0.3 + data["gpu_seconds"] and data["gpu_seconds"] > 0 == data["cpu_seconds"]
    calls = {row["call"]: (row["calls"], row["route"]) for row in data["costliest"]}
    assert calls == {"dgemm m=200 n=200 k=200 trans=NN": (3, "gpu"), "dgesv n=9 nrhs=1": (1, "gpu")}
    assert data["routines"]["dgemm"]["gpu_gflop"] == pytest.approx(3 * 2 * 0.2**3)
    assert data["estimated_seconds_saved"] < 0, "the simulated device is slow"
    text = run(TOOL, "run", "--summary", sys.executable, "job.py", **ALWAYS).stderr
    assert re.search(r"on the GPU +[\d.]+ m?s, \d+%", text) and "What would help most: Profile the program" in text


def test_it_times_heavy_routines_that_are_not_offloaded_and_leaves_their_bits():
    code = """import scipy.linalg as la
for _ in range(30): x = la.lstsq(a, a, lapack_driver="gelss")[0]
open("bits", "w").write(str([m.sum() for m in (x, la.rq(a + 1j, mode="r"), la.lapack.dgehrd(a)[0])]))"""
    data = report(code, **ONE_THREAD)
    assert {name: row["calls"] for name, row in data["not_offloaded"].items()} == {
        "dgelss": 30,
        "zgerqf": 1,
        "dgehrd": 1,
    }
    assert data["costliest"][0]["call"] == "dgelss m=200 n=200 k=200" and "use the driver gelsd" in data["advice"]
    watched = Path("bits").read_text()
    run(sys.executable, "job.py", **ONE_THREAD)
    assert Path("bits").read_text() == watched


def test_a_call_that_lapack_makes_for_another_is_not_counted_twice():
    Path("job.m").write_text("a = rand(300); tic; for i = 1:20, inv(a); end, disp(toc)")
    netlib = {"LD_LIBRARY_PATH": "/usr/lib/x86_64-linux-gnu/lapack", "LIFTBLAS_GPU": "off"}
    done = run(TOOL, "run", "--summary", "--json", "octave-cli", "--norc", "--no-history", "job.m", **netlib)
    data = json.loads(done.stderr)
    assert set(data["routines"]) == {"dgetrf", "dgecon", "dgetri"} and data["cpu_seconds"] < float(done.stdout)


@pytest.mark.parametrize("method", ["fork", "spawn"])
def test_it_covers_workers_however_they_end(method):
    code = f"""import multiprocessing
def work(_): return (a @ a).sum()
if __name__ == "__main__":
    with multiprocessing.get_context("{method}").Pool(2) as pool: pool.map(work, range(6))"""
    assert report(code, LIFTBLAS_GPU="off")["routines"]["dgemm"]["cpu_calls"] == 6


def test_it_covers_the_workers_of_r():
    code = "a <- diag(200); invisible(parallel::mclapply(1:4, function(i) sum(solve(a)), mc.cores = 2))"
    data = json.loads(run(TOOL, "run", "--summary", "--json", "Rscript", "-e", code, LIFTBLAS_GPU="off").stderr)
    assert data["routines"]["dgesv"]["cpu_calls"] == 4


@pytest.mark.parametrize("number", [signal.SIGKILL, signal.SIGTERM])
def test_a_job_that_is_killed_has_its_calls_and_the_one_that_it_was_in(number):
    code = """a @ a; big = np.tile(a, (15, 15)) + np.eye(3000)
import threading; threading.Timer(0.7, os.kill, (os.getpid(), %d)).start(); np.linalg.eig(big)"""
    data = report(code % number, status=-number, LIFTBLAS_GPU="off", **ONE_THREAD)
    assert data["routines"]["dgemm"]["cpu_calls"] == 1
    assert [row["call"].split()[:2] for row in data["unfinished"]] == [["dgeev", "n=3000"]]


def test_an_interrupted_job_gets_its_report():
    code = START + "a @ a; print(flush=True); time.sleep(60)"
    command = [TOOL, "run", "--summary", sys.executable, "-c", code]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True) as job:
        job.stdout.readline()
        time.sleep(0.1)
        job.send_signal(signal.SIGINT)
        assert "dgemm m=200" in job.communicate(timeout=30)[1]


def test_without_a_gpu_it_gives_the_true_cause_and_an_estimate():
    short = report("b = np.tile(a, (3, 3)); b @ b", **NO_GPU)
    assert short["cpu_reasons"] == {"no-gpu": 1} and short["estimate"]["card"] == "H100"
    assert 0 <= short["estimate"]["estimated_seconds_saved"] < short["cpu_seconds"]
    assert re.search("no NVIDIA driver|CUDA_VISIBLE_DEVICES|module is not installed", short["advice"])
    code = "b = np.tile(a, (6, 6)); c = b + 1; end = time.time() + 2.5\nwhile time.time() < end: b @ c"
    long = report("time.sleep(0.6); " + code, LIFTBLAS_KEEP="off", **NO_GPU)
    assert long["estimate"]["card"] == "H100" and "by the estimate, one H100 would save" in long["advice"]
    call = json.loads(run(TOOL, "--json", "explain", "dgemm", 1200, **NO_GPU).stdout)["estimate"]["gpu_seconds"]
    on_card = call * long["routines"]["dgemm"]["cpu_calls"]
    assert long["estimate"]["estimated_seconds_saved"] == pytest.approx(long["cpu_seconds"] - on_card, abs=0.03)


def test_a_first_call_that_comes_early_waits_for_the_start():
    Path("early.c").write_text("""void dgemm_();
double a[1000][1000], c[1000][1000], one = 1;
int main(void) {
  for (int i = 0, n = 1000; i < 30; ++i) dgemm_("N", "N", &n, &n, &n, &one, a, &n, a, &n, &one, c, &n);
}""")
    run("gcc", "-std=gnu11", "early.c", "-l:libopenblas.so.0")
    data = json.loads(run(TOOL, "run", "--summary", "--json", "./a.out", **NO_GPU).stderr)
    assert data["estimate"]["estimated_seconds_saved"] <= max(data["seconds"] - 0.6, 0)


WORK = """import multiprocessing
b = np.tile(a, (3, 3))
def work(pause):
    end = time.time() + 0.6
    while time.time() < end: b @ b
    time.sleep(pause)
def start(pause):
    (worker := multiprocessing.get_context("fork").Process(target=work, args=(pause,))).start()
    return worker
"""


def test_workers_count_once_side_by_side_and_each_in_turn():
    beside = report(WORK + "for worker in [start(1.5) for _ in range(4)]: worker.join()", **NO_GPU)
    assert beside["routines"]["dgemm"]["cpu_seconds"] > 2.3
    assert 0.55 < beside["cpu_seconds"] < beside["seconds"] - 1.5
    assert beside["estimate"]["estimated_seconds_saved"] < beside["cpu_seconds"]
    in_turn = report(WORK + "for _ in range(3): start(0.1).join()", **NO_GPU)
    assert in_turn["cpu_seconds"] == pytest.approx(in_turn["routines"]["dgemm"]["cpu_seconds"])


def store_profile_of_a_slow_cpu(blas="OpenBLAS", rate=0.1):
    processor = re.search(r"model name\s*: (.*)", Path("/proc/cpuinfo").read_text())[1].strip()
    rates = "core_gflops core_gb_per_s copy_thread_gb_per_s link_gb_per_s card_single_gflops card_double_gflops"
    lines = ["format = 1", f"processor = {processor}", f"cpu_blas = {blas}", *(f"{r} = {rate}" for r in rates.split())]
    Path("config/liftblas").mkdir(parents=True, exist_ok=True)
    Path("config/liftblas/profile").write_text("\n".join([*lines, "end"]))


@pytest.mark.parametrize("call", ["b @ b", "np.linalg.solve(b, b)"])
def test_the_saving_is_against_this_machines_cpu_whatever_the_router_presumes(call):
    code = f"b = np.tile(a, (3, 3)) + np.eye(600)\nfor _ in range(8): {call}"

    def cpu_seconds():
        data = report(code, **ALWAYS, **ONE_THREAD)
        assert data["cpu_speed_measured"]
        return data["estimated_seconds_saved"] + data["gpu_seconds"]

    def routers():
        return json.loads(run(TOOL, "--json", "explain", "dgemm", 600, **ONE_THREAD).stdout)["cpu_seconds"]

    plain, presumed = cpu_seconds(), routers()
    store_profile_of_a_slow_cpu()
    assert routers() > 20 * presumed
    assert plain / 4 < cpu_seconds() < 4 * plain


SLOW_BLAS = """#include <stdlib.h>
#include <time.h>
#include <unistd.h>
double ddot_(int* n, double* x, int* x_step, double* y, int* y_step) {
  double sum = 0;
  for (int i = 0; i < *n; ++i) sum += x[i * *x_step] * y[i * *y_step];
  return sum;
}
void dtrsm_(void) {}
static double now(void) {
  struct timespec time;
  clock_gettime(CLOCK_MONOTONIC, &time);
  return time.tv_sec + 1e-9 * time.tv_nsec;
}
void dgemm_(char* a, char* b, int* m, int* n, int* k) {
  static double ended;
  static int wakings;
  if (*k <= 100) return;
  if (getenv("CRASH")) abort();
  if (getenv("STALL")) usleep(now() - ended > 0.005 && ++wakings % 3 == 0 ? 60000 : 1000);
  else usleep(getenv("BUSY") && atoi(getenv("OPENBLAS_NUM_THREADS")) == 1 ? 1000 : 100000);
  ended = now();
}"""
PRODUCTS = """void dgemm_();
double a[240][240], c[240][240], one = 1;
int main(void) {
  for (int i = 0, n = 240; i < 8; ++i) dgemm_("N", "N", &n, &n, &n, &one, a, &n, a, &n, &one, c, &n);
  return 7;
}"""


def report_over_slow_blas(**variables):
    return json.loads(run(TOOL, "run", "--summary", "--json", "./a.out", status=7, **ALWAYS, **variables).stderr)


@pytest.fixture
def slow_blas():
    Path("slow.c").write_text(SLOW_BLAS)
    Path("main.c").write_text(PRODUCTS)
    run("gcc", "-shared", "-fPIC", "slow.c", "-o", "libslow.so")
    run("gcc", "-std=gnu11", "main.c", Path("libslow.so").resolve())
    store_profile_of_a_slow_cpu("another BLAS")


def test_it_times_the_programs_own_library_and_survives_that(slow_blas):
    timed, crashed = report_over_slow_blas(), report_over_slow_blas(CRASH=1)
    assert timed["cpu_speed_measured"] and not crashed["cpu_speed_measured"]
    assert 0.79 < timed["estimated_seconds_saved"] + timed["gpu_seconds"] < 1.6
    if os.geteuid() == 0:
        os.chown("libslow.so", 65534, -1)
        assert not report_over_slow_blas()["cpu_speed_measured"]


def test_the_saving_includes_the_stalls_of_a_library_whose_threads_have_slept(slow_blas):
    # Eight calls take 0.16 s with their stalls, and 0.008 s without.
    data = report_over_slow_blas(STALL=1)
    assert data["estimated_seconds_saved"] + data["gpu_seconds"] > 0.05


@pytest.mark.skipif(len(os.sched_getaffinity(0)) < 2, reason="needs a second thread")
def test_threads_that_wait_for_each_other_on_a_busy_machine_do_not_swell_the_saving(slow_blas):
    store_profile_of_a_slow_cpu("another BLAS", rate=1)
    # Eight calls take 0.8 s with threads, and 0.008 s without.
    data = report_over_slow_blas(BUSY=1, OPENBLAS_NUM_THREADS=2)
    assert data["cpu_speed_measured"]
    assert data["estimated_seconds_saved"] + data["gpu_seconds"] < 0.4


def test_the_saving_of_rs_own_qr_is_measured_too():
    def of_qr(**variables):
        code = "invisible(qr(matrix(runif(3e6), 10000)))"
        done = run(TOOL, "run", "--summary", "--json", "Rscript", "-e", code, **variables)
        return json.loads(done.stderr)

    on_cpu = of_qr(**NO_GPU)["routines"]["dqrdc2"]["cpu_seconds"]
    store_profile_of_a_slow_cpu()
    data = of_qr(**ALWAYS, **ONE_THREAD)
    assert data["cpu_speed_measured"]
    assert on_cpu / 4 < data["estimated_seconds_saved"] + data["gpu_seconds"] < 4 * on_cpu


def test_the_saving_allows_for_workers_that_would_wait_for_a_core():
    def cpu_seconds_of_a_worker(workers):
        code = f"""import multiprocessing
b = np.tile(a, (3, 3))
def work(): [b @ b for _ in range(4)]
for _ in range({workers}): multiprocessing.get_context("fork").Process(target=work).start()"""
        Path("job.py").write_text(START + code)
        core = min(os.sched_getaffinity(0))
        command = ["taskset", "-c", core, TOOL, "run", "--summary", "--json", sys.executable, "job.py"]
        data = json.loads(run(*command, **ALWAYS, **ONE_THREAD).stderr)
        return data["estimated_seconds_saved"] + data["gpu_seconds"]

    assert cpu_seconds_of_a_worker(5) > 2 * cpu_seconds_of_a_worker(1)


def test_an_attempt_that_the_cpu_must_redo_counts_as_lost(package):
    code = """import time, scipy.linalg as la
singular = np.tile(a, (2, 2))
def solves():
    with liftblas.report() as block:
        for _ in range(3): la.lapack.dgetrf(singular)
    return block
solves()
tried = solves()
with liftblas.gpu_off(): held = solves()
print(json.dumps([tried.data, repr(tried), held.data]))"""
    tried, text, held = printed_by(code, **ALWAYS, LIFTBLAS_SIM_COMPUTE_DELAY=100000)
    assert tried["cpu_reasons"] == {"singular": 3} and " lost" in text
    assert 0.3 < -tried["estimated_seconds_saved"] < tried["cpu_seconds"]
    assert held["estimated_seconds_saved"] == 0


def test_it_stays_right_after_any_number_of_shapes():
    code = """b = np.tile(a, (6, 6)); time.sleep(0.6)
for m in range(130, 200):
    for n in range(130, 200): b[:m, :128] @ b[:128, :n]
for n in range(1200, 1160, -1): b[:n] @ b"""
    data = report(code, **NO_GPU)
    assert data["routines"]["dgemm"]["cpu_calls"] == 70 * 70 + 40
    assert data["costliest"][0]["call"] == "dgemm m=1200 n=1200 k=1200 trans=NN, and similar shapes"
    large = data["costliest"][0]["seconds"]
    assert 0.5 * large < data["estimate"]["estimated_seconds_saved"] < data["cpu_seconds"]


VECTOR_CALLS = """import scipy.linalg as la
from scipy.linalg import blas
x, m, band = np.linspace(1, 2, 70000), np.asfortranarray(np.tile(a, (2, 2))), np.ones((3, 600)) + [[0], [3], [0]]
v, z, s, w = m[0], x * (1 + 2j), x.astype("f"), m * (2 + 1j)
results = [x @ x, s @ s, np.vdot(z, z), z @ z, blas.zdotc(z, z), blas.dnrm2(x), blas.scnrm2(z), blas.idamax(x),
    blas.daxpy(x, x.copy(), a=0.3), blas.drot(x, x, 0.6, 0.8)[0], blas.dgemv(0.3, m, v, 0.7, v), m @ v, w @ w[0],
    m.astype("f") @ v.astype("f"), blas.dtrmv(m, v), blas.zher(0.3, w[0]), la.solve_banded((1, 1), band, x[:600]),
    la.eig_banded(band)[0], la.rq(m)[0]]
open("bits", "w").write(str([np.asarray(result).tobytes().hex() for result in results]))"""


def test_it_times_levels_1_and_2_and_other_drivers_and_leaves_their_bits():
    data = report(VECTOR_CALLS, **ONE_THREAD)
    expected = "ddot sdot zdotc zdotu dnrm2 scnrm2 idamax daxpy drot zher dgtsv dsbevd dgerqf"
    assert set(data["not_offloaded"]) == {*expected.split(), "dorgrq"}
    assert data["not_offloaded"]["dgerqf"]["calls"] == 1
    calls = {name: sides["cpu_calls"] for name, sides in data["routines"].items()}
    assert calls == {"dgemv": 2, "zgemv": 1, "sgemv": 1, "dtrmv": 1}
    watched = Path("bits").read_text()
    run(sys.executable, "job.py", **ONE_THREAD)
    assert Path("bits").read_text() == watched
    for name in data["not_offloaded"]:
        assert json.loads(run(TOOL, "--json", "explain", name, 400).stdout)["reason"] == "not-offloaded"


@pytest.mark.parametrize("library", [BUILD / "lib", SYSTEM / "blas"], ids=["provider", "guest"])
def test_a_program_of_gemv_on_a_changing_matrix_is_told_so(library):
    Path("gemv.c").write_text("""#include <cblas.h>
double a[2000][2000], x[2000], y[2000];
int main(void) {
  for (int i = 0; i < 2000 * 2000; ++i) a[i / 2000][i % 2000] = x[i % 2000] = 1;
  for (int i = 0; i < 100; ++i, ++**a)
    cblas_dgemv(CblasRowMajor, CblasNoTrans, 2000, 2000, 3, *a, 2000, x, 1, 1, y, 1);
  return y[7] != 600000;
}""")
    run("gcc", "gemv.c", library / "libblas.so.3")
    data = json.loads(run(TOOL, "run", "--summary", "--json", "./a.out", LD_LIBRARY_PATH=library, **ONE_THREAD).stderr)
    assert data["routines"]["dgemv"]["cpu_calls"] == 100 and data["advice"].startswith("dgemv took")


def test_it_names_the_rank():
    command = ["mpirun", "--allow-run-as-root", "--oversubscribe", "-n", 2, TOOL, "run", "--summary", "true"]
    assert sorted(re.findall(r"from true, rank (\d)", run(*command).stderr)) == ["0", "1"]
    assert report("pass")["rank"] is None


def test_a_named_card_is_judged_by_its_own_rates():
    def saved(card, routine):
        done = run(TOOL, "--json", "explain", routine, 8192, "--card", card, **NO_GPU)
        return json.loads(done.stdout)["estimate"]["estimated_seconds_saved"]

    assert saved("h100", "dgesv") > saved("RTX 4090", "dgesv") > saved("rtx3060", "dgesv") > 0
    assert saved("GTX 1080", "sgemm") > 0
    assert report("a @ a", "--card", "GeForce RTX 3060")["estimate"]["card"] == "RTX 3060"
    assert "the cards are GTX 1060" in run(TOOL, "run", "--card", "Voodoo", "true", status=2).stderr
    text = run(TOOL, "explain", "dgemm", 8192, **NO_GPU).stdout
    assert "no-gpu" in text and "one H100, from its published figures" in text


def test_json_keeps_the_warnings():
    assert "tf23" in report("a @ a", LIFTBLAS_MATH="tf23")["warnings"][0]


def test_run_does_not_send_the_user_back_to_doctor():
    assert "doctor" not in run(TOOL, "run", "--summary", "true").stderr


@pytest.fixture
def package():
    shutil.copytree(SOURCE / "python/liftblas", "liftblas")
    for folder in ("lib", "bin"):
        Path("liftblas", folder).symlink_to(BUILD / folder)


def printed_by(code, **variables):
    Path("job.py").write_text("import json, liftblas\n" + START + code)
    return json.loads(run(sys.executable, "job.py", **variables).stdout)


def test_calls_under_gpu_off_promise_no_saving(package):
    code = """b = np.tile(a, (6, 6)); time.sleep(0.6)
with liftblas.report() as held, liftblas.gpu_off(): b @ b; b @ b
with liftblas.report("H100") as named, liftblas.gpu_off(): b @ b
with liftblas.report("H100") as free: b @ b
print(json.dumps([held.data, named.data, free.data]))"""
    held, named, free = printed_by(code, **NO_GPU)
    assert held["cpu_reasons"] == {"off": 2} and "on purpose" in held["advice"]
    assert named["estimate"]["estimated_seconds_saved"] == 0 < free["estimate"]["estimated_seconds_saved"]


def test_a_daemon_keeps_its_report(package):
    code = """parent = os.getpid()
if os.fork(): os._exit(0)
while os.getppid() == parent: time.sleep(0.01)
os.closerange(3, 1024)
a @ a
print(json.dumps(liftblas.report().data))"""
    assert printed_by(code)["routines"]["dgemm"]["cpu_calls"] == 1


def test_settings_may_still_be_changed_after_numpys_import(package):
    code = "a[0] @ a[0]; os.environ['LIFTBLAS_GPU'] = 'always'; a @ a; print(liftblas.counters().gpu_calls)"
    assert printed_by(code) == 1


def test_it_gives_the_costliest_calls_by_the_users_own_lines(package):
    code = """import multiprocessing, sys, scipy.linalg as la
def square(m):
    return m @ m
def tracer(*_): pass
sys.settrace(tracer)
with liftblas.report(by_line=True) as block:
    for _ in range(3):
        x = la.lu_factor(square(a))  # größe
    with multiprocessing.get_context("fork").Pool(2) as pool: pool.map(np.linalg.inv, [a] * 4)
square(a)
assert sys.gettrace() is tracer and "job.py:5" in repr(block)
print(json.dumps(block.data["lines"]))"""
    lines = printed_by(code)
    found = {(row["file"], row["line"], row["routine"], row["calls"]) for row in lines}
    assert found == {("job.py", 5, "dgemm", 3), ("job.py", 10, "dgetrf", 3), ("job.py", 11, "dgesv", 4)}
    assert "x = la.lu_factor(square(a))  # größe" in [row["source"] for row in lines]
    alone = "import liftblas; liftblas.report(by_line=True).data"
    assert "only in a block" in run(sys.executable, "-c", alone, status=1).stderr


@pytest.mark.parametrize("launcher", [[], [TOOL, "run"]], ids=["import", "run"])
def test_python_has_it_as_an_object_for_the_program_or_a_block(launcher, package):
    code = """import json, subprocess, sys, scipy.linalg as la
a @ a
import liftblas
a @ a
with liftblas.report(card="RTX 4090") as block:
    np.linalg.inv(a); la.lapack.dgehrd(a)
    subprocess.run([sys.executable, "-c", "import numpy as np; np.linalg.cholesky(np.eye(300))"], check=True)
a @ a
whole = liftblas.report()
print(json.dumps([block.data, whole.data, repr(block), block._repr_html_()]))"""
    block, whole, text, html = json.loads(run(*launcher, sys.executable, "-c", START + code).stdout)
    assert set(block["routines"]) == {"dgesv", "dpotrf"} and set(block["not_offloaded"]) == {"dgehrd"}
    assert whole["routines"]["dgemm"]["cpu_calls"] == 2 and whole["seconds"] > block["seconds"]
    for form in (text, html):
        assert "dgesv n=200 nrhs=200" in form and "estimate for one RTX 4090" in form
    assert "<table>" in html
