"""Julia under the manual's line. tests/slow/clients installs it and runs this."""

import re
import signal
import subprocess
from pathlib import Path

import pytest
from real_clients import ENVIRONMENTS

# isort: split
from conftest import TOOL, clean_environment, run  # noqa: F401 (importing it is what applies it)
from operations import ON_DEVICE, documented, expect_on_device

PLAIN = ["julia", "program.jl"]
LIFTED = ["sh", "-ec", documented("Julia")]
START = """
using LinearAlgebra, Random
Random.seed!(1)
T = {}
a = rand(T, 40, 40) .- T(0.5); s = Matrix(Hermitian(a' * a + I)); t = rand(T, 70, 40); b = a[:, 1]; y = rand(T, 70)
"""
OPERATIONS = {
    "a * s": "gemm",
    "t' * t": "syrk",
    "s \\ b": "getrf getrs",
    "inv(s)": "getrf getri",
    "cholesky(s) \\ b": "potrf potrs",
    "qr(t).R": "geqrt",
    "qr(t) \\ y": "geqrt gemqrt trtrs",
    "eigen(s).values": "syevr",
    "eigen(Hermitian(a), Hermitian(s)).values": "sygvd",
    "svd(t).S": "gesdd",
    "pinv(t)": "gesdd gemm",
    "exp(a / 50)": "gemm gesv",
    "Hermitian(s) \\ b": "sytrf sytrs",
    "a * b": "gemv",
    "dot(t, t .* 2im), dot(t, t), transpose(y) * y": "",
}
COMPLEX_NAMES = {"syrk": "herk", "syevr": "heevr", "sygvd": "hegvd", "sytrf": "hetrf", "sytrs": "hetrs"}
TYPES = {"s": "Float32", "d": "Float64", "c": "ComplexF32", "z": "ComplexF64"}


@pytest.fixture(autouse=True)
def programs(monkeypatch):
    monkeypatch.setenv("PATH", f"{TOOL.parent}:{ENVIRONMENTS}/julia/bin", prepend=":")
    monkeypatch.setenv("JULIA_NUM_THREADS", "4")


def write(letter, lines):
    Path("program.jl").write_text("\n".join([START.format(TYPES[letter]), *lines, ""]))


def write_operations(letter):
    write(letter, (f'println(stderr, "next"); println(Float64(sum(abs, ({code}))))' for code in OPERATIONS))


@pytest.mark.parametrize("letter", TYPES)
def test_operations_reach_the_device_and_agree(letter):
    write_operations(letter)
    renamed = COMPLEX_NAMES if letter in "cz" else {}
    routines = {
        code: " ".join(letter + renamed.get(stem, stem) for stem in stems.split()) for code, stems in OPERATIONS.items()
    }
    expect_on_device(routines, PLAIN, LIFTED, 1e-9 if letter in "dz" else 1e-3)


def test_with_the_gpu_off_the_bits_are_julias_own():
    write_operations("z")
    outcome = run(*LIFTED, LIFTBLAS_GPU="off", LIFTBLAS_LOG="calls")
    assert outcome.stdout == run(*PLAIN).stdout and re.search("zgesdd .*route=cpu", outcome.stderr)


def test_tasks_are_reached_beside_the_garbage_collector():
    work = """
    function work()
        GC.gc(false); yield()
        f, e = svd(a), eigen(s)
        @assert s * (s \\ b) ≈ b && s * (cholesky(s) \\ b) ≈ b
        @assert Matrix(f) ≈ a && s * e.vectors ≈ e.vectors .* e.values'
    end
    foreach(fetch, [Threads.@spawn(work()) for _ in 1:20])
    fetch(@async work())"""
    write("d", [work])
    log = run(*LIFTED, **ON_DEVICE).stderr
    for routine in ("dgetrf", "dpotrf", "dsyevr", "dgesdd"):
        assert len(re.findall(f"{routine} .*route=gpu", log)) == 21, log
    assert len(re.findall("dgemm .*route=gpu", log)) >= 21


def test_worker_processes_are_reached():
    write("d", ["using Distributed; addprocs(1); @assert remotecall_fetch(*, 2, t, a)[:, 1] ≈ t * b"])
    run(*LIFTED, **ON_DEVICE, LIFTBLAS_LOG_FILE=Path("log").resolve())
    assert re.search("dgemm m=70 .*route=gpu", Path("log").read_text())


def test_its_blas_keeps_its_name_and_its_thread_limit():
    lines = ["println(BLAS.get_config())", "for n in (2, 1) BLAS.set_num_threads(n); println(BLAS.get_num_threads())"]
    write("d", [*lines, "ones(500, 500) * ones(500, 500) end"])
    outcome = run(*LIFTED, LIFTBLAS_GPU="eager", LIFTBLAS_LOG="calls")
    assert outcome.stdout == run(*PLAIN).stdout and outcome.stdout.split()[-2:] == ["2", "1"]
    on_two, on_one = map(float, re.findall(r"dgemm m=500 .*cpu_estimate_ms=([\d.]+)", outcome.stderr))
    assert on_one > on_two


def test_a_library_that_is_linked_to_its_blas_is_reached_once():
    write(
        "d", ["using SparseArrays; s = ones(200, 200) + 200I; @assert s * (cholesky(sparse(s)) \\ s[:, 1]) ≈ s[:, 1]"]
    )
    log = run(*LIFTED, LIFTBLAS_GPU="off", LIFTBLAS_LOG="calls").stderr
    assert len(re.findall("dpotrf n=200 ", log)) == 1, log


def test_an_interrupt_in_a_series_of_calls_is_julias_to_catch(monkeypatch):
    loop = 'try println("ready"); flush(stdout); while true m * m; sleep(0) end catch e; println(e) end'
    write("d", ["Base.exit_on_sigint(false); m = ones(300, 300); m * m", loop, "@assert m * m == 300m"])
    monkeypatch.setenv("LIFTBLAS_GPU", "always")
    monkeypatch.setenv("JULIA_NUM_THREADS", "1,0")
    with subprocess.Popen(
        ["timeout", "--foreground", "-sKILL", "60", TOOL, "run", *PLAIN], stdout=subprocess.PIPE
    ) as julia:
        assert julia.stdout.readline() == b"ready\n"
        julia.send_signal(signal.SIGINT)
        assert julia.stdout.read() == b"InterruptException()\n" and julia.wait() == 0
