"""scikit-learn: `KernelRidge`, 4 folds of 8000"""

import numpy as np
from sklearn.kernel_ridge import KernelRidge
from sklearn.model_selection import cross_val_score

x = np.random.default_rng(1).random((8000, 200))
cross_val_score(KernelRidge(kernel="rbf"), x, np.sin(x.sum(axis=1)), cv=4)
