"""statsmodels: OLS and Logit, 40000 x 600"""

import numpy as np
import statsmodels.api as sm

random = np.random.default_rng(1)
x = random.standard_normal((40000, 600))
y = x[:, 0] + random.standard_normal(len(x))
sm.OLS(y, x).fit()
sm.Logit(y > 0, x).fit(disp=False)
