// The processors that this process may use.
#pragma once

#include <sched.h>

#include "system/local_rank.hpp"

namespace liftblas {

// Where any of the process's threads may run. The calling thread alone may have been pinned to one core.
cpu_set_t process_affinity();

// While it lives, the calling thread may run wherever the process may, and so may the threads it makes.
class WidenedAffinity {
 public:
  WidenedAffinity();
  ~WidenedAffinity();
  WidenedAffinity(const WidenedAffinity&) = delete;
  WidenedAffinity& operator=(const WidenedAffinity&) = delete;

 private:
  cpu_set_t own_{};
  bool widened_ = false;
};

// As OPENBLAS_NUM_THREADS or OMP_NUM_THREADS says; INT_MAX if neither does.
int threads_asked_for();

struct Cores {
  int threads = 1;         // hardware threads that we may keep busy
  int threads_a_core = 1;  // among them
};

// Within the affinity, the cgroup's quota, and an equal share among the ranks of an MPI job.
Cores available_cores(const LocalRank& place = {});

}  // namespace liftblas
