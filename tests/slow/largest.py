"""The card's solver at large sizes, in each type, and one solve of over 2^31 elements.
 It needs a card of 40 GB and 50 GB of host memory.

usage: liftblas run python3 largest.py [TYPES | solve]..."""

import ctypes
import os
import sys

os.environ["LIFTBLAS_VERIFY"] = "quick"

import numpy as np
import scipy.linalg as la

TYPES = {"s": np.float32, "d": np.float64, "c": np.complex64, "z": np.complex128}
random = np.random.default_rng(1)


def gpu_calls():
    count = ctypes.c_uint64()
    ctypes.CDLL(None).liftblas_get_counters(ctypes.byref(count), ctypes.c_size_t(8))
    return count.value


def on_gpu(function, *arguments, **options):
    """A result with a wrong residual is replaced by the CPU's, and then does not count."""
    before = gpu_calls()
    result = function(*arguments, **options, check_finite=False)
    assert gpu_calls() > before, f"{function.__name__} did not end on the GPU"
    return result


def uniform(rows, cols, dtype):
    parts = 2 if np.issubdtype(dtype, np.complexfloating) else 1
    return (random.random((cols, rows * parts), np.finfo(dtype).dtype) - 0.5).view(dtype).T


def check_drivers(dtype):
    on_gpu(la.eigh, uniform(8192, 8192, dtype), driver="evd")
    square = uniform(4096, 4096, dtype)
    on_gpu(la.eig, square)
    # These are for the slow way, and the split.
    on_gpu(la.svd, square * np.logspace(0, -30, 4096).astype(dtype))
    square[:, 2048:] = square[:, :2048]
    values = on_gpu(la.svd, square)[1]
    assert (values > values[0] * 4096 * np.finfo(dtype).eps).sum() == 2048
    on_gpu(la.svd, uniform(100_000, 1000, dtype), full_matrices=False)


def check_solve(order=47000):
    left, right, x = (uniform(order, cols, np.float64) for cols in (8, 8, 1))
    a = (right @ left.T).T
    a[np.arange(order), np.arange(order)[::-1]] += 100
    b = left @ (right.T @ x) + 100 * x[::-1]
    factors = on_gpu(la.lu_factor, a, overwrite_a=True)
    before = gpu_calls()
    solution = la.lapack.dgetrs(*factors, b)[0]
    error = np.abs(solution - x).max()
    print(f"order {order}: error {error:.1e}")
    assert error < 1e-9 and gpu_calls() > before


ctypes.CDLL(None).liftblas_set_gpu_mode(2)
for word in sys.argv[1:] or ("sdcz", "solve"):
    for letter in word if word != "solve" else "":
        check_drivers(TYPES[letter])
        print(letter, "is right", flush=True)
    if word == "solve":
        check_solve()
