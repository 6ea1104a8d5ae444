#pragma once

#include <string>

#include "tool/output.hpp"

namespace liftblas::tool {

// What update-alternatives has selected for a library such as libblas.so.3. Empty if it does not manage it.
struct Selection {
  std::string file;
  std::string mode;  // auto or manual

  bool operator==(const Selection&) const = default;

  [[nodiscard]] Json json() const { return {{"file", file}, {"mode", mode}}; }
  [[nodiscard]] std::string text_or(const char* if_none) const {
    return file.empty() ? if_none : file + " (" + mode + ")";
  }
};

Selection selection_of(const std::string& library);

}  // namespace liftblas::tool
