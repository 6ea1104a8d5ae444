"""SciPy: 30 singular values of 12000 x 4000, by ARPACK"""

import sys

import numpy as np
import scipy.sparse.linalg

scale = float(sys.argv[1])
random = np.random.default_rng(1)
x = random.standard_normal((int(12000 * scale), int(4000 * scale)))
print(scipy.sparse.linalg.svds(x, 30, v0=np.ones(x.shape[1]), return_singular_vectors=False).sum())
