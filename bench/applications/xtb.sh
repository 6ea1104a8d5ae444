# xtb: 216 water molecules
# shellcheck shell=bash
awk 'BEGIN { print "648\n"; for (x = 0; x < 18; x += 3) for (y = 0; y < 18; y += 3) for (z = 0; z < 18; z += 3)
  print "O", x, y, z "\nH", x + 0.76, y + 0.59, z "\nH", x - 0.76, y + 0.59, z }' >water.xyz
ulimit -s unlimited
OMP_STACKSIZE=1G xtb water.xyz
