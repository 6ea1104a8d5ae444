"""Times a call of NumPy's in a loop. Each argument names a case and its numbers: changing-8000-10."""

import statistics
import sys
import time
from collections.abc import Callable
from typing import Any

import numpy as np


def times(work: Callable[[int], Any], seconds: float) -> list[float]:
    samples: list[float] = []
    end = time.perf_counter() + seconds
    while (start := time.perf_counter()) < end or len(samples) < 4:
        work(len(samples))
        samples.append(time.perf_counter() - start)
    return samples


def matrix(order: int) -> Any:
    return np.random.default_rng(order).random((order, order))


def steady(order: int, columns: int = 1) -> float:
    """The mean, once the loop has run for a while."""
    a = matrix(order)
    x = a[0].copy() if columns == 1 else a[:, :columns].copy()
    times(lambda _: a @ x, 1.5)
    assert np.allclose((a @ x).sum(axis=0), a.sum(axis=0) @ x)
    return statistics.mean(times(lambda _: a @ x, 0.4))


def changing(order: int, period: int) -> float:
    """The mean of the whole loop. The change is of one element, which is the hardest to notice."""
    a = matrix(order)
    x = a[0].copy()

    def step(count: int) -> None:
        if count % period == 0:
            a[order // 3, 5] += 1
        assert np.isclose((a @ x)[order // 3], (a[order // 3] * x).sum(), rtol=1e-10)

    return statistics.mean(times(step, 2))


def fresh(name: str, order: int) -> float:
    """No operand comes twice."""
    a, b = matrix(order), matrix(order).T.copy()
    call: Callable[[Any, Any], Any] = {"product": np.matmul, "solve": np.linalg.solve}[name]

    def step(_: int) -> None:
        a[0] += 1e-3
        b[0] += 1e-3
        call(a, b)

    times(step, 0.6)
    return statistics.median(times(step, 0.6))


CASES: dict[str, Callable[..., float]] = {"steady": steady, "changing": changing, "fresh": fresh}

for text in sys.argv[1:]:
    case, *arguments = (int(word) if word.isdigit() else word for word in text.split("-"))
    print(f"{text}\t{CASES[str(case)](*arguments):.4g}", flush=True)
