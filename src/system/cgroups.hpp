// The limits that control groups, of version 1 or 2, put on this process.
#pragma once

#include <optional>
#include <string>

namespace liftblas {

struct Cgroups {
  static Cgroups of_this_process();

  // The processors that the tightest quota pays for; 0 if there is none.
  [[nodiscard]] double cpu_quota() const;
  // The bytes left under the tightest memory limit, if there is one. File cache counts as free.
  [[nodiscard]] std::optional<double> memory_left() const;

  std::string root;        // where they are mounted
  std::string membership;  // the text of /proc/self/cgroup
};

}  // namespace liftblas
