"""NumPy: 10000 small bootstrap regressions"""

import sys

import numpy as np

random = np.random.default_rng(1)
x = random.standard_normal((400, 20))
y = x.sum(axis=1) + random.standard_normal(len(x))
samples = random.integers(len(x), size=(int(10000 * float(sys.argv[1])), len(x)))
print(np.std([np.linalg.lstsq(x[rows], y[rows])[0] for rows in samples]))
