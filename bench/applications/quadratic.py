"""cvxopt: a dense QP, 2000 variables"""

import numpy as np
from cvxopt import matrix, solvers

random = np.random.default_rng(1)
root, limits = random.standard_normal((2, 2000, 2000))
solvers.qp(matrix(root @ root.T + np.eye(2000)), matrix(100 * root[0]), matrix(limits), matrix(np.ones(2000)))
