# Quantum ESPRESSO: 32 Si
# shellcheck shell=bash
{
  echo "&control pseudo_dir='/usr/share/espresso/pseudo' /"
  echo "&system ibrav=8, a=10.86, b=10.86, c=5.43, nat=32, ntyp=1, ecutwfc=25 /"
  echo "&electrons /"
  printf 'ATOMIC_SPECIES\nSi 28 Si.pz-vbc.UPF\nK_POINTS automatic\n1 1 1 0 0 0\nATOMIC_POSITIONS crystal\n'
  awk 'BEGIN { for (x = 0; x < 8; ++x) for (y = 0; y < 8; ++y) for (z = 0; z < 4; ++z)
    if (x % 2 == y % 2 && y % 2 == z % 2 && (x + y + z) % 4 == 3 * (x % 2)) print "Si", x / 8, y / 8, z / 4 }'
} | pw.x
