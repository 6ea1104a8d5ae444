"""python-control, Slycot: `lqr` and `balred`, 400 states"""

import control
import numpy as np

random = np.random.default_rng(1)
a, b = random.standard_normal((400, 400)) / 20 - 1.5 * np.eye(400), random.standard_normal((400, 20))
control.lqr(a, b, np.eye(400), np.eye(20))
control.balred(control.ss(a, b, b.T, 0), 40)
