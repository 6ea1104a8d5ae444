"""SciPy: dense GMRES of order 8000"""

import sys

import numpy as np
import scipy.sparse.linalg

scale = float(sys.argv[1])
random = np.random.default_rng(1)
n = int(8000 * scale)
a = random.uniform(-1, 1, (n, n))
# A tenth beyond the disc that holds the eigenvalues.
np.fill_diagonal(a, 1.1 * (n / 3) ** 0.5)
print(sum(np.linalg.norm(scipy.sparse.linalg.gmres(a, b, rtol=1e-11)[0]) for b in random.random((9, n))))
