// What the engine runs: for each device three queues of steps, and what each step waits for.
#pragma once

#include <array>
#include <cstddef>
#include <vector>

#include "blas/call.hpp"
#include "blas/geometry.hpp"

namespace liftblas {

// A column-major matrix in a device's working memory.
struct DeviceView {
  Index offset = 0;  // bytes
  Index ld = 1;
};

// How many of the first steps of each queue must have finished.
struct Prerequisites {
  std::size_t uploads = 0;
  std::size_t computes = 0;
  std::size_t downloads = 0;
  // Downloads that have also been written to the caller's memory.
  std::size_t commits = 0;
};

// Moves the referenced elements of a rectangle.
struct Transfer {
  Operand operand = Operand::a;
  Rect rect;
  DeviceView view;  // of the rectangle's first element
  Prerequisites after;
};

struct Compute {
  Call call;  // without addresses
  DeviceView a;
  DeviceView b;
  DeviceView c;
  Prerequisites after;
};

// One device's share. Shares are independent of each other.
struct DevicePlan {
  std::size_t device = 0;
  Index memory_bytes = 0;
  std::vector<Transfer> uploads;
  std::vector<Compute> computes;
  // In the order of their commits: after any of them, the CPU can compute the others in turn.
  std::vector<Transfer> downloads;
};

struct Plan {
  std::array<HostMatrix, 3> matrices;  // by Operand
  // A download reaches the caller from its last element to its first.
  bool commits_backward = false;
  // The result's old value is never read, so its pages may never have been touched.
  bool overwrites_result = false;
  std::vector<DevicePlan> shares;

  [[nodiscard]] const HostMatrix& matrix(Operand operand) const { return matrices[static_cast<int>(operand)]; }
};

// A place in a queue: whole transfers, then elements of the next one in the order in which they move.
struct Progress {
  std::size_t transfers = 0;
  Index elements = 0;
};

}  // namespace liftblas
