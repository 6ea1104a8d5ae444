"""QuTiP: `sesolve`, dense, order 800"""

import qutip

qutip.sesolve(qutip.rand_herm(800, density=1, seed=1, dtype="dense"), qutip.basis(800, 0), range(60))
