"""SciPy: a sparse LU of 250000 unknowns"""

import sys

import numpy as np
import scipy.sparse
import scipy.sparse.linalg

side = int(500 * float(sys.argv[1]))
chain = scipy.sparse.diags([-1.0, 2.0, -1.0], [-1, 0, 1], shape=(side, side))
print(scipy.sparse.linalg.splu(scipy.sparse.kronsum(chain, chain, format="csc")).solve(np.ones(side**2)).mean())
