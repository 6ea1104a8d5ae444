// The lines of a settings file, however an editor or a habit from the shell has left them.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace liftblas {

struct Assignment {
  int line = 0;
  std::string name;  // as in the environment: LIFTBLAS_GPU
  std::string value;
  bool well_quoted = true;
};

std::vector<Assignment> parse_assignments(std::string_view bytes);

}  // namespace liftblas
