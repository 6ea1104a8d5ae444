"""Times NumPy's calls, warm. The arguments choose among the cases, or name a function and an order: solve-8192."""

import os
import statistics
import sys
import time
import timeit
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from typing import Any

import numpy as np


def warm_seconds(work: Callable[[], Any]) -> float:
    samples: list[float] = []
    # On the CPU, one slow call is enough.
    while len(samples) < 7 and sum(samples) < 1 or (len(samples) < 3 and "LIFTBLAS_LOG" in os.environ):
        start = time.perf_counter()
        result = work()
        samples.append(time.perf_counter() - start)
        del result
    return statistics.median(samples)


def product_seconds(a: Any, b: Any) -> float:
    sums = np.einsum("k,kj->j", a.sum(axis=0, dtype=float), b)
    assert np.allclose((a @ b).sum(axis=0, dtype=float), sums, rtol=np.finfo(a.dtype).eps ** 0.6)
    time.sleep(0.15)  # until OpenBLAS's threads stop spinning
    return warm_seconds(lambda: a @ b)


def square(dtype: type) -> float:
    a = np.random.default_rng(1).random((8192, 8192), dtype)
    return product_seconds(a, a[::-1].copy())


def gram() -> float:
    x = np.tile(np.random.default_rng(1).random((4096, 1024)), (64, 1))
    return product_seconds(x.T, x)


def tiny() -> float:
    a = np.ones((4, 4))
    return min(timeit.repeat("a @ b", globals={"a": a, "b": a.copy()}, number=5000, repeat=60)) / 5000


def split() -> float:
    """By rows, among 16 threads."""
    a = np.random.default_rng(1).random((8192, 8192))
    product = np.empty_like(a)
    with ThreadPoolExecutor(16) as pool:
        seconds = warm_seconds(lambda: list(pool.map(np.matmul, np.split(a, 16), [a] * 16, np.split(product, 16))))
    assert np.allclose(product.sum(axis=0), a.sum(axis=0) @ a)
    return seconds


def linalg(name: str, order: int) -> float:
    """The tests check these results."""
    a = np.random.default_rng(1).random((order, order))
    a[np.diag_indices(order)] += order**0.5 if name != "cholesky" else order
    return warm_seconds(lambda: getattr(np.linalg, name)(*((a, a[0]) if name in ("solve", "lstsq") else (a,))))


def mixed(order: int) -> float:
    """Each product follows one with a vector, after which the CPU BLAS's threads spin. Stalls show in the mean."""
    random = np.random.default_rng(1)
    a, product, small = random.random((order, order)), np.empty((order, order)), random.random((1000, 1000))
    b = a.copy()
    timer = timeit.Timer(lambda: (small @ small[0], np.matmul(a, b, out=product)))
    timer.timeit(3)
    timer.autorange()
    assert np.allclose(product.sum(axis=0), a.sum(axis=0) @ b)
    count, seconds = timer.autorange()
    return seconds / count


CASES: dict[str, Callable[[], float]] = {
    "float64": lambda: square(np.float64),
    "float32": lambda: square(np.float32),
    "gram": gram,
    "tiny": tiny,
    "split": split,
    **{f"mixed{order}": partial(mixed, order) for order in (600, 1200, 3000)},
}

for name in sys.argv[1:]:
    function, _, order = name.partition("-")
    print(f"{name}\t{linalg(function, int(order)) if order else CASES[name]():.4g}", flush=True)
