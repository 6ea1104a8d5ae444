# Elk: 8 Si
# shellcheck shell=bash
{
  printf "tasks\n0\n\nmaxscl\n4\n\nngridk\n2 2 2\n\navec\n10.26 0 0\n0 10.26 0\n0 0 10.26\n\n"
  printf "sppath\n'/usr/share/elk-lapw/species/'\n\natoms\n1\n'Si.in'\n8\n"
  awk 'BEGIN { for (x = 0; x < 4; ++x) for (y = 0; y < 4; ++y) for (z = 0; z < 4; ++z)
    if (x % 2 == y % 2 && y % 2 == z % 2 && (x + y + z) % 4 == 3 * (x % 2)) print x / 4, y / 4, z / 4, 0, 0, 0 }'
} >elk.in
elk-lapw
