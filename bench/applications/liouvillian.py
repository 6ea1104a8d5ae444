"""QuTiP: a Liouvillian's `expm` and spectrum, order 1296"""

import qutip

a = qutip.destroy(36)
liouvillian = qutip.liouvillian(a.dag() * a + (a + a.dag()) ** 3 / 20, [a / 3]).to("dense")
liouvillian.expm()
liouvillian.eigenenergies()
