#pragma once

#include <string>

namespace liftblas::tool {

// What update-alternatives has selected for a library such as libblas.so.3. Empty if it does not manage it.
struct Selection {
  std::string file;
  std::string mode;  // auto or manual

  bool operator==(const Selection&) const = default;
};

Selection selection_of(const std::string& library);

}  // namespace liftblas::tool
