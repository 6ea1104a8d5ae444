"""cvxpy, SCS: an SDP of order 600, with `linear_solver="qdldl"`"""

import cvxpy
import numpy as np

weights = np.random.default_rng(1).standard_normal((600, 600))
x = cvxpy.Variable((600, 600), PSD=True)
problem = cvxpy.Problem(cvxpy.Maximize(cvxpy.sum(cvxpy.multiply(weights, x))), [cvxpy.diag(x) == 1])
problem.solve(cvxpy.SCS, linear_solver="qdldl", max_iters=100)
