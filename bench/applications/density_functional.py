"""PySCF: density-fitted B3LYP of benzene"""

import math

import pyscf

angles = [step * math.pi / 3 for step in range(6)]
atoms = [(name, (r * math.cos(at), r * math.sin(at), 0)) for name, r in (("C", 1.39), ("H", 2.48)) for at in angles]
pyscf.M(atom=atoms, basis="cc-pvdz").RKS(xc="b3lyp").density_fit().run()
