"""SciPy: Lyapunov's equation of order 1500"""

import sys

import numpy as np
import scipy.linalg

scale = float(sys.argv[1])
n = int(1500 * scale)
a = np.random.default_rng(1).standard_normal((n, n)) / n**0.5 - 1.5 * np.eye(n)
print(scipy.linalg.solve_continuous_lyapunov(a, -np.eye(n)).trace())
