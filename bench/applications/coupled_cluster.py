"""PySCF: CCSD(T) of water, cc-pVQZ"""

import pyscf

water = pyscf.M(atom="O 0 0 0; H 0 0.757 0.587; H 0 -0.757 0.587", basis="cc-pvqz")
water.RHF().run().CCSD().run().ccsd_t()
