"""The demo's table."""

import re

from conftest import BUILD, SOURCE, run

TIME_OCTAVE = SOURCE / "scripts/time-octave"


def test_only_a_call_that_ran_on_the_gpu_has_a_gain():
    lines = run(TIME_OCTAVE, BUILD, 60, LIFTBLAS_GPU="always", LIFTBLAS_SIM_MISSING_STEPS=-1).stdout.splitlines()
    assert [bool(re.search(r"\dx on the GPU: route=gpu", line)) for line in lines[1:5]] == [True, True, False, False]
    assert all(line.endswith(" s, stayed on the CPU: route=cpu reason=no-solver") for line in lines[3:5])
    assert "liftblas doctor" in lines[5]


def test_the_solve_and_the_eigenproblem_reach_the_gpu():
    table = run(TIME_OCTAVE, BUILD, 60, LIFTBLAS_GPU="always").stdout
    assert table.count("x on the GPU: route=gpu") == 4 and "A\\b" in table and "eig" in table and "doctor" not in table


def test_a_bad_order_is_refused_before_anything_is_installed():
    for order in ("0", "1e3", "010"):
        assert "usage" in run(SOURCE / "scripts/demo", order, status=2).stderr
