"""scikit-learn: `GaussianMixture`, 20000 x 400"""

import numpy as np
from sklearn.mixture import GaussianMixture

x = np.random.default_rng(1).standard_normal((20000, 400))
GaussianMixture(4, max_iter=8, init_params="random", random_state=1, tol=0).fit(x)
