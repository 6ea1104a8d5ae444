"""scikit-learn: logistic regression of 20000 x 4000 in 10 classes"""

import sys

import numpy as np
from sklearn.linear_model import LogisticRegression

scale = float(sys.argv[1])
random = np.random.default_rng(1)
x = random.random((int(20000 * scale), int(4000 * scale)))
x -= 0.5
# Features of unlike sizes, as in real data, take many iterations.
x *= np.logspace(0.5, -1, x.shape[1])
y = (x[:, :400] @ random.standard_normal((min(x.shape[1], 400), 10)) + 9 * random.gumbel(size=(len(x), 10))).argmax(1)
model = LogisticRegression(C=0.1, tol=1e-9, max_iter=1000).fit(x, y)
# The objective, which the last iterations hardly change.
print((model.coef_**2).sum() / 2 - 0.1 * model.predict_log_proba(x)[np.arange(len(x)), y].sum())
