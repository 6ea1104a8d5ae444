"""SciPy: dense GMRES of order 8000"""

import sys

import numpy as np
import scipy.sparse.linalg

scale = float(sys.argv[1])
random = np.random.default_rng(1)
n = int(8000 * scale)
a = random.standard_normal((n, n)) / n**0.5
np.fill_diagonal(a, 1.1)
print(sum(np.linalg.norm(scipy.sparse.linalg.gmres(a, b, rtol=1e-11, restart=300)[0]) for b in random.random((4, n))))
