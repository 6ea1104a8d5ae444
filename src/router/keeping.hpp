// What the route and the worker tell each other of kept operands.
#pragma once

#include "matrix/geometry.hpp"
#include "system/hidden_writers.hpp"

namespace liftblas {

// How a matrix is known to be unchanged.
enum class Proof : std::uint8_t { none, hash, tracking };

// Below these, finding a copy takes as long as the upload. The second is for LIFTBLAS_GPU=always.
inline constexpr Index least_kept_bytes = 4 << 20, least_kept_bytes_in_tests = 32 << 10;

struct KeepingRequest {
  Index least_bytes = INT64_MAX;
  // The input that the route counts on, unless `proof` is none.
  Proof proof = Proof::none;
  HostBlock input{};
  // It has been counted on before, and has looked the same ever since.
  bool is_continued = false;
  // The CPU is to take the call if that input has changed, or if its writes cannot be tracked.
  bool needs_unchanged = false;
  bool needs_tracking = false;
};

struct KeepingReport {
  Index uploaded_bytes = 0;
  Index kept_bytes = 0;
  Proof proof = Proof::none;  // the best that served
  bool has_changed = false;
  const char* why_untracked = nullptr;
};

inline Index bytes_of(const HostBlock& matrix) { return whole(matrix).area() * matrix.element_size; }

inline Index referenced_bytes_of(const HostBlock& matrix) {
  return bytes_of(matrix) / (matrix.mask.part == Uplo::full ? 1 : 2);
}

inline const std::byte* end_of(const HostBlock& matrix) { return matrix.at(matrix.rows, matrix.cols - 1); }

inline Pages pages_of(const HostBlock& matrix) { return Pages::within(matrix.data, end_of(matrix)); }

}  // namespace liftblas
