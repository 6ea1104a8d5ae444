// This process's place among the ranks of an MPI job on one machine.
#pragma once

#include <sys/types.h>

#include <optional>
#include <vector>

namespace liftblas {

struct LocalRank {
  int rank = 0;
  int ranks = 1;
  const char* variable = nullptr;  // that gave the rank
  // If it sees only cards that it was given: how many ranks have each of them. Else 0.
  int ranks_a_given_card = 0;
};

// Whether a launcher has started this process as one of several ranks, on any number of machines.
bool is_in_mpi_job();

// In such a job, its rank among all of them.
std::optional<int> rank_in_job();

// As the launcher announces it in the environment.
LocalRank local_rank();

// The nearest ancestor that is not part of the rank, as a wrapper script is.
pid_t launcher_of(const LocalRank& place);

// `liftblas run` notes in the environment that a launcher has started it as a rank, as that does all ranks of the job.
// The ranks of a launcher that it runs in turn do not count, since those on other hosts may lack the guest.
void note_rank_under_liftblas_run();
bool is_rank_under_liftblas_run();

// The rank's part of `devices`: its own ones if there are enough, else one that it shares.
std::vector<int> devices_of_rank(const std::vector<int>& devices, LocalRank place);

}  // namespace liftblas
