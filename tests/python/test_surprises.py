"""What users get wrong, or what goes wrong around them, is pointed out."""

import json
import os
import subprocess
import sys
from pathlib import Path

import pytest
from conftest import BUILD, TOOL, run

SCENARIO = BUILD / "tests/scenario"
NO_GPU = {"LIFTBLAS_DEVICE_MODULE": "", "CUDA_VISIBLE_DEVICES": ""}


@pytest.mark.parametrize("lack", [NO_GPU, {"LIFTBLAS_GPU": "off"}, {"LIFTBLAS_SIM_TAKEN_DEVICES": 1}])
def test_a_job_that_insists_on_a_gpu_fails_at_once_without_one(lack):
    for flags, variables in ((["--require-gpu"], {}), ([], {"LIFTBLAS_REQUIRE_GPU": "on"})):
        done = run(TOOL, "run", *flags, "echo", "started", status=3, **lack, **variables)
        assert done.stdout == "" and "a GPU is required, but " in done.stderr
    assert (
        "LIFTBLAS_REQUIRE_GPU is on, but"
        in run(SCENARIO, "multiply", 4, status=3, LIFTBLAS_REQUIRE_GPU="on", **lack).stderr
    )


def test_a_job_that_insists_on_a_gpu_runs_with_one():
    assert run(TOOL, "run", "--require-gpu", "echo", "started").stdout == "started\n"
    run(SCENARIO, "multiply", 4, LIFTBLAS_REQUIRE_GPU="on")


@pytest.mark.parametrize(
    ("typed", "meant"),
    [
        ("LIFTBLAS_DEVICE", "LIFTBLAS_DEVICES"),
        ("LIFTBLAS_LOGFILE", "LIFTBLAS_LOG_FILE"),
        ("LIFTBLAS_MEMORY", "LIFTBLAS_DEVICE_MEMORY"),
        ("LIFBLAS_GPU", "LIFTBLAS_GPU"),
        ("liftblas_gpu", "LIFTBLAS_GPU"),
    ],
)
def test_a_misspelt_variable_is_pointed_out(typed, meant):
    words = f"{typed} is not a setting, and is ignored; the nearest is {meant}\n"
    assert run(SCENARIO, "multiply", 4, **{typed: 1}).stderr.endswith(words)
    assert words in run(TOOL, "doctor", SCENARIO, status=1, **{typed: 1}).stdout


def test_the_variables_of_a_module_system_are_no_mistake():
    assert run(SCENARIO, "multiply", 4, LIFTBLAS_ROOT="/opt", LIFTBLAS_HOME="/opt").stderr == ""


def test_doctor_takes_the_command_line_of_run():
    plain = json.loads(run(TOOL, "doctor", SCENARIO, "--json").stdout)["program"]
    for words in ([SCENARIO, "-n", "--help", "x"], ["--summary", "--card", "T4", "--", SCENARIO, "multiply"]):
        assert json.loads(run(TOOL, "doctor", "--json", *words).stdout)["program"] == plain
    Path("job").write_text(f"#!/usr/bin/env {sys.executable}\n")
    assert "NumPy" in json.loads(run(TOOL, "doctor", "--json", "./job", "input").stdout)["program"]["subject"]


def test_doctor_does_not_hang_on_an_odd_file():
    os.mkfifo("pipe.so")
    for odd in ("./pipe.so", "/dev/zero", "/dev/stdin", "./"):
        assert "not a program" in run(TOOL, "doctor", odd, status=2, timeout=10).stderr
    for setting in ("LIFTBLAS_CPU_BLAS", "LIFTBLAS_CPU_LAPACK", "LIFTBLAS_DEVICE_MODULE"):
        assert (
            f"{setting}=./pipe.so is not valid"
            in run(TOOL, "doctor", status=1, timeout=20, **{setting: "./pipe.so"}).stdout
        )


def test_numbers_are_read_as_a_person_means_them_or_refused():
    assert json.loads(run(TOOL, "--json", "explain", "dgemm", "010", "09", "0").stdout)["m"] == 10
    timings = json.loads(run(TOOL, "--json", "bench", "--size", "08,010", "--type", "d", "--runs", "01").stdout)
    assert [row["size"] for row in timings["routines"][0]["sizes"]] == [8, 10]
    for words in ("stress --seconds nan", "stress --memory nan%", "explain dgemm 0x10", "explain dgemm 9 --beta inf"):
        assert "is not a decimal number" in run(TOOL, *words.split(), status=2).stderr


@pytest.mark.parametrize("words", ["explain dgemm 9", "--json explain dgemm 9", "--version", "--help"])
def test_a_failed_write_is_an_error(words):
    with open("/dev/full", "w") as full:
        done = subprocess.run([TOOL, *words.split()], stdout=full, stderr=subprocess.PIPE, text=True)
    assert done.returncode == 1 and "cannot write the output" in done.stderr


def test_a_short_workspace_is_refused_even_if_a_query_asks_for_none():
    # LAPACK's own testers bring an ILAENV whose block size starts at 0.
    Path("short.c").write_text("""void dgeqrf_();
int ilaenv_(void) { return 0; }
void xerbla_(void) {}
double a[200][200], tau[200], work[1];
int main(void) {
  int n = 200, length = 1, info = 0;
  dgeqrf_(&n, &n, a, &n, tau, work, &length, &info);
  return -info;
}""")
    run("gcc", "-std=gnu11", "short.c", "-l:liblapack.so.3")
    run(TOOL, "run", "./a.out", status=7, LIFTBLAS_GPU="always")
