"""NumPy: eight workers, each with three spectra of order 2000"""

import multiprocessing
import os
import sys

import numpy as np
from threadpoolctl import threadpool_limits

WORKERS = 8


def participation(seed):
    threadpool_limits(max(1, len(os.sched_getaffinity(0)) // WORKERS))
    a = np.random.default_rng(seed).standard_normal((int(2000 * float(sys.argv[1])),) * 2)
    return (np.linalg.eigh(a + a.T)[1] ** 4).sum()


with multiprocessing.get_context("fork").Pool(WORKERS) as pool:
    print(sum(pool.map(participation, range(3 * WORKERS))))
