// This process's place among the ranks of an MPI job on one machine.
#pragma once

#include <vector>

namespace liftblas {

struct LocalRank {
  int rank = 0;
  int ranks = 1;
};

// As Open MPI, MPICH, MVAPICH or Slurm announce it in the environment.
LocalRank local_rank();

// The rank's part of `devices`: its own ones if there are enough, else one that it shares.
std::vector<int> devices_of_rank(const std::vector<int>& devices, LocalRank place);

}  // namespace liftblas
