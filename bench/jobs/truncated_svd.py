"""SciPy: 100 singular values of 12000 x 6000, by ARPACK"""

import sys

import numpy as np
import scipy.sparse.linalg

scale = float(sys.argv[1])
random = np.random.default_rng(1)
x = random.uniform(-1, 1, (int(12000 * scale), int(6000 * scale)))
print(scipy.sparse.linalg.svds(x, int(100 * scale), v0=np.ones(x.shape[1]), return_singular_vectors=False).sum())
