"""For each line of input, such as steady-8000, runs that loop for 0.1 s more, and prints a call's mean time."""

import itertools
import sys
import time
from collections.abc import Callable, Iterator
from typing import Any

import numpy as np


def matrix(order: int) -> Any:
    return np.random.default_rng(order).random((order, order))


def steady(order: int, columns: int = 1) -> Iterator[None]:
    a = matrix(order)
    x = a[0].copy() if columns == 1 else a[:, :columns].copy()
    first = np.einsum("j,j...", a[0], x).flat[0]
    while True:
        yield
        assert abs((a @ x).flat[0] - first) < 1e-10 * first


def changing(order: int, period: int) -> Iterator[None]:
    """The change is of one element, which is the hardest to notice."""
    a = matrix(order)
    x, row = a[0].copy(), a[order // 3]
    for count in itertools.count():
        yield
        if count % period == 0:
            row[5] += 1
        assert abs((a @ x)[order // 3] - (row * x).sum()) < 1e-10 * order


def fresh(name: str, order: int) -> Iterator[None]:
    """No operand comes twice."""
    a, b = matrix(order), matrix(order).T.copy()
    while True:
        yield
        a[0] += 1e-3
        b[0] += 1e-3
        a @ b if name == "product" else np.linalg.solve(a, b[0])


CASES: dict[str, Callable[..., Iterator[None]]] = {"steady": steady, "changing": changing, "fresh": fresh}

for text, turns in itertools.groupby(sys.stdin):
    case, *arguments = (int(word) if word.isdigit() else word for word in text.strip().split("-"))
    loop = CASES[str(case)](*arguments)
    next(loop)
    for _ in turns:
        start, calls = time.perf_counter(), 0
        while (seconds := time.perf_counter() - start) < 0.1:
            next(loop)
            calls += 1
        print(seconds / calls, flush=True)
