import json
import os
import re
import shutil
import signal
import subprocess
import sys
from pathlib import Path

import pytest
from conftest import BUILD, ON_REAL_GPU, SOURCE, SYSTEM, TOOL, run, simulated

SCENARIO = BUILD / "tests/scenario"
NO_SOLVER = {"LIFTBLAS_SIM_MISSING_STEPS": -1}


def tool(*arguments, **options):
    return json.loads(run(TOOL, "--json", *arguments, **options).stdout)


def problems(*arguments, **variables):
    return " ".join(
        f"{p['problem']}; {p['fix']}" for p in tool("doctor", *arguments, status=1, **variables)["problems"]
    )


def is_reached_under_run(program):
    return json.loads(run(TOOL, "run", TOOL, "doctor", program, "--json", status=None).stdout)["program"]["is_liftblas"]


def test_doctor_reports_a_sound_set_up_with_each_settings_source():
    Path("config/liftblas").mkdir(parents=True)
    Path("config/liftblas/liftblas.conf").write_text("\nverify = quick\n")
    report = tool("doctor", SCENARIO, LIFTBLAS_GPU="eager")
    assert report["self_test"] == "passed" and report["cards"] and report["cpu_blas"].startswith("OpenBLAS")
    assert report["settings"]["LIFTBLAS_GPU"] == {"value": "eager", "source": "environment"}
    assert report["settings"]["LIFTBLAS_VERIFY"]["source"].endswith("liftblas.conf:2")
    assert report["program"]["is_liftblas"]
    assert "No problem found" in run(TOOL, "doctor", SCENARIO).stdout


@simulated
def test_doctor_gives_each_problem_a_fix():
    assert "deny list" in problems(LIFTBLAS_SIM_DRIVER="280.13")
    assert "liftblas stress" in problems(LIFTBLAS_SIM_CORRUPT_AT=1)
    assert "expected auto, strict, tf32 or emulated" in problems(LIFTBLAS_MATH="fast")
    shutil.copy(SYSTEM / "blas/libblas.so.3", ".")
    assert "shadows the alternative" in problems(LD_LIBRARY_PATH=Path.cwd())
    assert "comes before it; liftblas run" in problems(SCENARIO, LD_PRELOAD="libopenblas.so.0")
    assert "loads no BLAS" in problems("true")
    assert "no program" in run(TOOL, "doctor", "no-such-program", status=2).stderr


def test_doctor_names_the_cpu_lapack_and_tests_the_solver():
    report = tool("doctor", LD_LIBRARY_PATH=f"{BUILD}/lib:{os.getenv('LD_LIBRARY_PATH', '')}")
    assert "openblas" in report["cpu_lapack"] and report["solver"].startswith("passed")
    assert report["lapack_loader_finds"] == str((BUILD / "lib/liblapack.so.3").resolve())
    assert tool("doctor", SCENARIO, LIFTBLAS_CPU_LAPACK="netlib")["cpu_lapack"].startswith(f"{SYSTEM}/lapack/")
    assert "libm.so.6 is not a LAPACK" in problems(SCENARIO, LIFTBLAS_CPU_LAPACK="libm.so.6")


@simulated
def test_doctor_says_what_keeps_lapack_on_the_cpu():
    report = tool("doctor", SCENARIO, status=1, **NO_SOLVER)
    assert (report["self_test"], report["solver"]) == ("passed", "missing")
    assert "the simulated cuSOLVER lacks this step; install cuSOLVER" in problems(SCENARIO, **NO_SOLVER)
    assert "geev stays on the CPU" in tool("doctor", SCENARIO, LIFTBLAS_SIM_MISSING_STEPS=1 << 22)["solver"]
    # The products' self-tests come first.
    assert tool("doctor", SCENARIO, status=1, LIFTBLAS_SIM_CORRUPT_AT=3)["solver"] == "failed"
    Path("libblas.so.3").symlink_to(BUILD / "lib/libblas.so.3")
    assert "liftblas is not the system's LAPACK" in problems(LD_LIBRARY_PATH=Path.cwd())
    for program in ("octave", "/usr/bin/python3"):
        assert f"but its LAPACK is {SYSTEM}/" in problems(program, LD_LIBRARY_PATH=Path.cwd())
        assert tool("doctor", program, LD_LIBRARY_PATH=BUILD / "lib")["program"]["lapack"].endswith(
            "lib/liblapack.so.3"
        )
    assert "guest" in json.loads(run(TOOL, "run", TOOL, "doctor", sys.executable, "--json").stdout)["program"]["lapack"]


@simulated
@pytest.mark.parametrize("program", ["octave", "R", "/usr/bin/python3"])
def test_doctor_follows_the_real_lookup_of_clients(program):
    path = {"LD_LIBRARY_PATH": SYSTEM / "blas", "R_LD_LIBRARY_PATH": f"{SYSTEM}/blas:/usr/lib/R/lib"}
    assert "/blas/libblas.so.3" in tool("doctor", program, status=1, **path)["program"]["library"]
    assert is_reached_under_run(program)


def test_doctor_says_how_to_reach_a_wheel():
    report = tool("doctor", sys.executable)
    assert report["problems"] == [] and "numpy.libs/libscipy_openblas64_" in report["program"]["library"]
    assert f"liftblas run {sys.executable}" in report["program"]["way_in"]
    assert is_reached_under_run(sys.executable)


def test_doctor_knows_that_run_leaves_a_namesake_alone():
    Path("own.c").write_text("void dgemm_(void) {}")
    Path("main.c").write_text("void dgemm_(void); int main(void) { dgemm_(); }")
    run("gcc", "-shared", "own.c", "-o", "own.so")
    run("gcc", "main.c", Path("own.so").resolve())
    assert "own.so, which is not a BLAS" in problems("./a.out")
    assert not is_reached_under_run("./a.out") and not is_reached_under_run("true")


def test_run_adds_the_guest_once_to_the_users_preloads():
    preloads = run(TOOL, "run", TOOL, "run", "printenv", "LD_PRELOAD", LD_PRELOAD="libm.so.6").stdout
    assert [Path(file).name for file in preloads.strip().split(":")] == ["libm.so.6", "libliftblas-guest.so.1"]


@simulated
def test_run_starts_a_sanitized_program_with_the_users_options():
    Path("main.c").write_text("""#include <stdlib.h>
void cblas_dgemm(int, int, int, int, int, int, double, double*, int, double*, int, double, double*, int);
int main(void) {
  double* x = calloc(2, sizeof *x);
  cblas_dgemm(102, 111, 111, 1, 1, 1, 1, x, 1, x, 1, 0, x + 1, 1);
  return x[2] > 0;
}""")
    run("gcc", "-fsanitize=address", "main.c", "-l:libblas.so.3")
    # The sanitizers of GCC 12 cannot start under the wider address randomisation of newer kernels.
    log = run(
        "setarch", "-R", TOOL, "run", "./a.out", status=42, ASAN_OPTIONS="exitcode=42", LIFTBLAS_LOG="calls"
    ).stderr
    assert "liftblas: dgemm" in log and "heap-buffer-overflow" in log


@pytest.mark.parametrize("flags", [[], ["--summary"]])
def test_run_passes_on_arguments_status_and_signals(flags):
    assert run(TOOL, "run", *flags, "echo", "--json", "--summary", "a  b").stdout == "--json --summary a  b\n"
    run(TOOL, "run", *flags, "--", "sh", "-c", "exit 7", status=7)
    run(TOOL, "run", *flags, "sh", "-c", "kill -USR1 $$", status=-signal.SIGUSR1)
    run(TOOL, "run", *flags, "no-such-program", status=127)
    script = "trap 'exit 9' TERM; echo; while :; do sleep 0.05; done"
    with subprocess.Popen([TOOL, "run", *flags, "sh", "-c", script], stdout=subprocess.PIPE) as process:
        process.stdout.readline()
        process.terminate()
        assert process.wait(10) == 9


def test_run_reports_what_went_where_or_that_nothing_arrived():
    assert "no call arrived" in run(TOOL, "run", "--summary", "true").stderr
    twice = f"{SCENARIO} c_api && {SCENARIO} c_api"
    totals = json.loads(run(TOOL, "run", "--summary", "--json", "sh", "-c", twice).stderr)
    assert totals["routines"]["dgemm"]["gpu_calls"] == 2 and totals["cpu_reasons"] == {"off": 2}


@simulated
def test_run_reaches_r_and_a_program_linked_to_lapack_first():
    Path("first.c").write_text((SOURCE / "tests/clients/product.c").read_text().replace("liftblas_version()", '"0"'))
    run("gcc", "first.c", f"-I{SOURCE}/include", "-Wl,--no-as-needed", "-l:libopenblas.so.0", "-o", "first")
    for command in (["./first"], ["Rscript", SOURCE / "tests/clients/products.R"]):
        assert "route=gpu" in run(TOOL, "run", *command, LIFTBLAS_GPU="always", LIFTBLAS_LOG="calls").stderr


def test_explain_agrees_with_the_library():
    for order in (40, 600):
        explained = tool("explain", "dgemm", order, order, order, "--beta", 2, LIFTBLAS_GPU="eager")
        log = run(SCENARIO, "multiply", order, LIFTBLAS_GPU="eager", LIFTBLAS_LOG="calls").stderr
        assert f"route={explained['route']} reason={explained['reason']}" in log
    assert f"gpu_estimate_ms={explained['gpu_seconds'] * 1e3:.3f}" in log
    assert tool("explain", "ztrsm", 4096, 2048, "--options", "RUCN")["k"] == 2048
    assert "until starting the GPU pays" in run(TOOL, "explain", "dgemm", 1000).stdout
    assert tool("explain", "dgemm", 9000, LIFTBLAS_DEVICE_MODULE="/none.so")["reason"] == "no-gpu"


def test_explain_knows_scalapack():
    for name in ("pdgemm", "pztrsm", "pspotrf", "pctrtri", "pdgetrf", "pdgesv", "pzheevd", "pssyevx", "pzhegvx"):
        large, small = (tool("explain", name, order, "--card", "H100") for order in (20000, 500))
        assert (large["routine"], large["n"], small["reason"]) == (name, 20000, "small")
    gathered, local = (tool("explain", name, 20000, "--card", "H100") for name in ("pdgemm", "dgemm"))
    assert gathered["cpu_seconds"] == local["cpu_seconds"] and gathered["gpu_seconds"] > 2 * local["gpu_seconds"]
    assert tool("explain", "pdgemm", 9000, 9000, 0)["reason"] == "no-work"


def test_explain_knows_lapack():
    solve = tool("explain", "dgesv", 8192, LIFTBLAS_GPU="eager")
    assert [solve[key] for key in ("routine", "m", "n", "k", "route")] == ["dgesv", 8192, 8192, 1, "gpu"]
    assert tool("explain", "dgesv", 8192, 8192)["cpu_seconds"] > 2 * solve["cpu_seconds"]
    assert tool("explain", "zgetrf", 60, 20)["reason"] == "small"
    assert "n=900 options=U" in run(TOOL, "explain", "spotrf", 900, "--options", "u").stdout


@pytest.mark.parametrize(
    ("arguments", "listed"),
    [
        (["explain", "dlange", "1"], "potrf"),
        (["explain", "dgesv", "1", "2", "3"], "N NRHS"),
        (["explain", "dtrtrs", "9", "--options", "X"], "such as LNN"),
        (["explain", "dgemmm", "1"], "zher2k"),
        (["explain", "dsyrk", "1", "2", "3"], "N K"),
        (["explain", "dgemm", "1", "--options", "NX"], "[NT][NT]"),
        (["bench", "--routine", "lu"], "ztrsm"),
        (["bench", "--type", "h"], "s, d, c, z"),
        (["bench", "--device", "99"], "the devices are 0 ("),
        (["stress", "--memory", "200"], "100"),
        (["frobnicate"], "doctor"),
        (["run"], "needs a program"),
        ([], "doctor"),
    ],
)
def test_bad_usage_lists_what_is_supported(arguments, listed):
    assert listed in run(TOOL, *arguments, status=2).stderr


def test_bench_times_both_sides():
    arguments = ["bench", "--routine", "gemm,zherk", "--type", "s", "--size", "16,128", "--runs", 2, "--device", 0]
    report = tool(*arguments)
    assert [series["routine"] for series in report["routines"]] == ["sgemm", "zherk"]
    small = report["routines"][0]["sizes"][0]
    assert small["route"] == "cpu" and small["gpu_seconds"] > 0 and small["cpu_seconds"] > 0
    assert "#" in run(TOOL, "bench", "--size", 2048 if ON_REAL_GPU else 500, "--type", "d", "--runs", 1).stdout


def test_bench_times_lapack():
    report = tool("bench", "--routine", "gesv,zpotri", "--type", "s", "--size", 48, "--runs", 2)
    assert [series["routine"] for series in report["routines"]] == ["sgesv", "zpotri"]
    for series in report["routines"]:
        (timing,) = series["sizes"]
        assert timing["route"] == "cpu" and timing["gpu_seconds"] > 0 and timing["cpu_seconds"] > 0


@simulated
def test_bench_gives_no_cpu_time_as_the_gpus():
    for routine, variables in (("dgemm", {"LIFTBLAS_DEVICE_MEMORY": "64K"}), ("dgetrf", NO_SOLVER)):
        series = tool("bench", "--routine", routine, "--size", 512, "--runs", 1, **variables)["routines"][0]
        assert series["sizes"][0]["gpu_seconds"] is None and series["break_even"] is None
    table = run(TOOL, "bench", "--size", 64, LIFTBLAS_DEVICE_MODULE="/none.so").stdout
    assert "dgemm" in table and "gain" not in table and "#" not in table


@simulated
def test_bench_and_stress_catch_a_wrong_factorisation():
    faulty = {"LIFTBLAS_SIM_CORRUPT_AT": 1, "LIFTBLAS_SIM_CORRUPT_COUNT": 1000, "LIFTBLAS_SIM_MEMORY": 8 << 20}
    bench = [TOOL, "bench", "--routine", "getrf", "--size", 64, "--runs", 50]
    # The first computations are the self-tests'.
    for first in range(1, 200, 10):
        done = run(*bench, status=None, **faulty | {"LIFTBLAS_SIM_CORRUPT_AT": first})
        if "self-test" not in done.stderr:
            break
    assert first > 1 and done.returncode == 1 and re.search("wrong result in .getrf", done.stderr)
    report = tool("stress", "--seconds", 1, "--size", 64, status=1, **faulty | {"LIFTBLAS_SIM_CORRUPT_COUNT": 10**9})
    assert report["mismatches"] > report["calls"]
    report = tool("stress", "--seconds", 0.3, "--size", 64, LIFTBLAS_SIM_MEMORY=8 << 20, **NO_SOLVER)
    assert report["calls"] > 4 and report["lapack_calls"] < report["calls"] // 5


def test_stress_goes_through_its_share_of_the_memory():
    share, size = (0.5, 2048) if ON_REAL_GPU else (25, 100)
    report = tool("stress", "--seconds", 2, "--memory", share, "--size", size, LIFTBLAS_SIM_MEMORY=8 << 20)
    assert report["mismatches"] == 0 and report["covered_bytes"] > 0.99 * report["memory_bytes"]
    assert report["lapack_calls"] == report["calls"] // 4 > 0


@simulated
def test_a_card_that_errs_or_is_missing_shows_in_the_exit_status():
    faulty = {"LIFTBLAS_SIM_CORRUPT_AT": 3, "LIFTBLAS_SIM_MEMORY": 8 << 20}
    assert tool("stress", "--seconds", 0.3, "--size", 64, status=1, **faulty)["mismatches"] == 1
    assert "wrong result" in run(TOOL, "bench", "--size", 64, status=1, **faulty).stderr
    for command in ("stress", "tune"):
        run(TOOL, command, status=3, LIFTBLAS_DEVICE_MODULE="/none.so")


@simulated
def test_completion_and_the_man_page_know_every_command_and_flag():
    manual = (SOURCE / "docs/liftblas.1").read_text().replace("\\-", "-")
    completion = SOURCE / "src/tool/completion.bash"

    def completed(*words):
        script = f"COMP_WORDS=({TOOL} {' '.join(words)}); COMP_CWORD={len(words)}; _liftblas; echo ${{COMPREPLY[@]}}"
        return run("bash", "-c", f". {completion}; {script}").stdout.split()

    for command in [line.split()[0] for line in run(TOOL, "--help").stdout.split(":\n")[-1].strip().splitlines()]:
        assert command in manual and command in completed("''")
        for flag in [word for word in run(TOOL, command, "--help").stdout.split() if word.startswith("--")]:
            assert flag in manual and flag in completed(command, *(["dgemm"] if command == "explain" else []), "--")

    assert {"cher2k", "dgemm", "sgetrf", "zheevd"} <= set(completed("explain", "''"))
    assert {"gemm", "heevd", "zheevd"} <= set(completed("bench", "--routine", "''"))


def test_run_shortens_the_spinning_of_openblas_unless_the_user_has_chosen():
    for given, expected in (("", "22"), ("28", "28")):
        printed = run(TOOL, "run", "printenv", "OPENBLAS_THREAD_TIMEOUT", OPENBLAS_THREAD_TIMEOUT=given).stdout
        assert printed.strip() == expected
