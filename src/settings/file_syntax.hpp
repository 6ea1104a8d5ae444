// The lines of a settings file or a profile, however an editor or a habit from the shell has left them.
#pragma once

#include <string>
#include <string_view>

#include "system/function_ref.hpp"

namespace liftblas {

struct Assignment {
  int line = 0;
  std::string key;   // in lower case
  std::string name;  // as in the environment: LIFTBLAS_GPU
  std::string value;
  bool well_quoted = true;
};

// One at a time, since a file of junk may have half a million.
void for_each_assignment(std::string_view bytes, FunctionRef<void(const Assignment&)> visit);

}  // namespace liftblas
