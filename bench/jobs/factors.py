"""scikit-learn: NMF of 20000 x 5000"""

import sys

import numpy as np
from sklearn.decomposition import NMF

scale = float(sys.argv[1])
x = np.random.default_rng(1).random((int(20000 * scale), int(5000 * scale)))
print(NMF(20, init="random", solver="mu", max_iter=200, tol=0, random_state=1).fit(x).reconstruction_err_)
