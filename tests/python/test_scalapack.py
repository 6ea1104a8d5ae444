"""ScaLAPACK's routines under `mpirun liftblas run`."""

import re
import shutil

import pytest
from conftest import simulated
from ranks import PRODUCTS, SOLVERS, on_four_ranks, run_tester, symbol, taken

pytestmark = [simulated, pytest.mark.skipif(not shutil.which("mpirun.openmpi"), reason="needs Open MPI")]


def test_gathered_calls_agree_with_scalapacks_on_any_grid():
    calls, log = on_four_ranks(8, LIFTBLAS_SCALAPACK="gather")
    assert taken(calls) == {symbol(letter, name) for letter in "sdcz" for name in PRODUCTS + SOLVERS}
    assert {reason for _, route, reason in calls if route == "cpu"} == {"singular"} and "warning" not in log


def test_calls_in_larger_blocks_agree_too_and_their_products_are_as_deep():
    calls, log = on_four_ranks(5, LIFTBLAS_SCALAPACK="reblock")
    assert taken(calls) >= {symbol(letter, name) for letter in "sdcz" for name in PRODUCTS}
    # A quarter of the least size, 31, on the grid of 2 x 2.
    assert re.search(r" dgemm m=\d+ n=\d+ k=8 .*route=gpu", log)


@pytest.mark.parametrize("way", ["gather", "reblock"])
@pytest.mark.parametrize("setting", ["LIFTBLAS_GPU=off", "LIFTBLAS_SIM_DEVICES=0"])
def test_a_rank_without_a_card_leaves_nobody_waiting(way, setting):
    calls, _ = on_four_ranks(1, [setting], LIFTBLAS_SCALAPACK=way)
    # In larger blocks every rank needs a card.
    assert taken(calls) == {symbol("d", name) for name in SOLVERS + (PRODUCTS if way == "gather" else [])}


def test_small_calls_are_left_alone():
    calls, _ = on_four_ranks(1, LIFTBLAS_GPU="auto")
    assert not calls


def test_each_rank_uses_its_own_card_in_scalapacks_tester():
    log = run_tester("xzllt", "LLT.dat", LIFTBLAS_SIM_DEVICES=4, LIFTBLAS_LOG="summary", LIFTBLAS_SCALAPACK="reblock")
    assert all(f"(device {card})" in log for card in range(4))
