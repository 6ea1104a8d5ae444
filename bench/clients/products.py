"""Times NumPy's products after a first call, and checks them. The arguments choose among the cases."""

import statistics
import sys
import time
import timeit
from collections.abc import Callable
from typing import Any

import numpy as np


def warm_seconds(work: Callable[[], Any]) -> float:
    samples: list[float] = []
    while len(samples) < 7 and sum(samples) < 1:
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


def kernel_ridge() -> float:
    from sklearn.kernel_ridge import KernelRidge

    x = np.random.default_rng(1).random((20000, 4000))
    start = time.perf_counter()
    KernelRidge().fit(x[:8000], x[:8000, 0]).predict(x[8000:])
    return time.perf_counter() - start


CASES: dict[str, Callable[[], float]] = {
    "float64": lambda: square(np.float64),
    "float32": lambda: square(np.float32),
    "gram": gram,
    "tiny": tiny,
    "kernel-ridge": kernel_ridge,
}

for name in sys.argv[1:]:
    print(f"{name}\t{CASES[name]():.4g}")
