"""Products of small integers, checked against NumPy's own integer arithmetic."""

import numpy as np

np.seterr(all="raise")
random = np.random.default_rng(1)
a = random.integers(9, size=(90, 80))
b = random.integers(9, size=(80, 70))
for dtype in (np.float64, np.float32, np.complex64, np.complex128):
    x, y = a.astype(dtype), b.astype(dtype)
    assert (x @ y == a @ b).all()
    assert (np.asfortranarray(x) @ y[:, 5:] == a @ b[:, 5:]).all()
    assert (x.T @ x == a.T @ a).all()
print("all right")
