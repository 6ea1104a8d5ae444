"""scikit-learn: NMF of 10000 x 4000"""

import sys

import numpy as np
from sklearn.decomposition import NMF

scale = float(sys.argv[1])
x = np.random.default_rng(1).random((int(10000 * scale), int(4000 * scale)))
print(NMF(20, init="random", solver="mu", max_iter=150, tol=0, random_state=1).fit(x).reconstruction_err_)
