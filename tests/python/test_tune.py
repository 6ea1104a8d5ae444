"""`liftblas tune`, which needs the machine to itself."""

import json
import os
import pty
import re
import signal
import subprocess
import time
from pathlib import Path

import pytest
from conftest import TOOL, run, simulated
from released import expect_released, keys_of
from test_emulation import GAMING_CARD
from test_tool import SCENARIO, problems, tool


@pytest.mark.parametrize("command", [["stress", "--size", "64", "--memory", "0.1"], ["tune"]])
def test_a_terminal_gets_a_progress_bar_and_ctrl_c_a_clean_stop(command):
    terminal, inner = pty.openpty()
    with subprocess.Popen([TOOL, *command], stdout=subprocess.DEVNULL, stderr=inner) as process:
        os.close(inner)
        seen = b""
        while b"....]" not in seen:
            seen += os.read(terminal, 100)
        process.send_signal(signal.SIGINT)
        assert process.wait(30) == 130
    assert not Path("config").exists()


def test_tune_stores_a_profile_that_the_router_uses_unless_it_is_unfit():
    def estimate():
        return run(SCENARIO, "multiply", 300, LIFTBLAS_GPU="eager", LIFTBLAS_LOG="calls").stderr

    plain = estimate().split("cpu_estimate")[1]
    tuned = tool("tune", LIFTBLAS_SIM_DELAY=0)
    profile = Path(tuned["profile"])
    assert os.listdir(profile.parent) == ["profile"] and plain not in estimate()
    text = profile.read_text()
    expect_lapacks_speeds_which_a_profile_may_lack(tuned)
    for damaged, reason in (
        (text[:-9], "damaged"),
        (text.replace("processor = ", "processor = an old "), "another processor"),
        (text.replace("format = 1", "format = 9"), "another release"),
    ):
        profile.write_text(damaged)
        assert reason in problems() and reason in estimate() and plain in estimate()
    profile.write_text(text.replace("card = ", "card = an old "))
    assert "another card" in problems()


def expect_lapacks_speeds_which_a_profile_may_lack(tuned):
    def estimates():
        explained = tool("explain", "dgetrf", 4096)
        return explained["cpu_seconds"], explained["gpu_seconds"]

    expect_released("tune", keys_of(tuned))
    assert tuned["cpu_lapack_speed"] != 1 and tuned["card_lapack_speed"] != 1
    profile = Path(tuned["profile"])
    old = "".join(line for line in profile.read_text().splitlines(keepends=True) if "lapack" not in line)
    # With rates measured on a busy host, the copies could hide the card's work.
    old = re.sub(r"(_gflops|_gb_per_s) = .*", r"\1 = 10", old)
    profile.write_text(old)
    cpu, gpu = estimates()
    profile.write_text("cpu_lapack_speed = 2\ncard_lapack_speed = 0.1\n" + old)
    assert estimates()[0] == pytest.approx(cpu / 2) and estimates()[1] > gpu
    profile.write_text("cpu_lapack_speed = 0\n" + old)
    assert "cpu_lapack_speed is not a factor" in problems()


def test_tune_stores_nothing_on_a_busy_machine():
    spin = ["sh", "-c", "while :; do :; done"]
    rivals = [subprocess.Popen(spin) for _ in range(2 * len(os.sched_getaffinity(0)))]
    try:
        assert "too busy" in run(TOOL, "tune", status=1).stderr
    finally:
        for rival in rivals:
            rival.kill()
            rival.wait()
    assert not Path("config").exists()


@simulated
def test_tune_measures_the_emulated_rate_and_the_router_uses_it():
    def estimate(**variables):
        return json.loads(run(TOOL, "--json", "explain", "dgemm", 8192, **GAMING_CARD, **variables).stdout)[
            "gpu_seconds"
        ]

    assert estimate() < estimate(LIFTBLAS_MATH="strict") / 3
    # The pause ends each sample at its first size, which for the emulated product is 512, on a host of any speed.
    pause, sample_flops = 0.05, 2 * 512**3
    slow_card = GAMING_CARD | {"LIFTBLAS_SIM_DELAY": -1, "LIFTBLAS_SIM_COMPUTE_DELAY": int(pause * 1e6)}
    started = time.monotonic()
    tuned = json.loads(run(TOOL, "--json", "tune", **slow_card).stdout)
    rate = tuned["card_emulated_flops"]
    assert sample_flops / (time.monotonic() - started) < rate <= 1.25 * sample_flops / pause
    # The simulated device's copy rates mean nothing, and could hide its arithmetic.
    profile = Path(tuned["profile"])
    profile.write_text(re.sub(r"_gb_per_s = .*", "_gb_per_s = 10", profile.read_text()))
    assert estimate() == pytest.approx(2 * 8192**3 / rate, rel=0.05)
