// Opening one CPU BLAS, and deciding whether it can be trusted with calls.
#pragma once

#include <optional>
#include <string>

#include "blas/cpu_blas.hpp"
#include "core/api.hpp"

namespace liftblas {

struct BlasLibrary {
  void* handle = nullptr;
  NameScheme scheme{"", "", false};
  std::string path;
  CpuBlas blas;

  // `name` is undecorated.
  [[nodiscard]] void* find(const char* name) const;
};

// On failure `refusal` says why, to follow the file's name in a sentence.
std::optional<BlasLibrary> open_blas(const std::string& file, const NameScheme& scheme, std::string& refusal);

// Asks a BLAS's own ddot_ whether it reads integers as 64 bits.
bool has_wide_integers(void* ddot);

const char* name_of(CpuBlasKind kind);

}  // namespace liftblas
