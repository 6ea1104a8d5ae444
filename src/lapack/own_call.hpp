// A call whose arguments lie in memory of our own.
#pragma once

#include <vector>

#include "lapack/arguments.hpp"
#include "system/host_buffer.hpp"

namespace liftblas::lapack {

// A SELECT that takes about half of a sample's values.
void* sample_select(Type type);

class OwnCall {
 public:
  // The card needs none.
  enum Workspaces : std::uint8_t { with_workspaces, without_workspaces };

  // It has the scalars of `shape`. Its operands are left to be filled.
  explicit OwnCall(const Arguments& shape, bool is_ilp64 = false, Workspaces workspaces = with_workspaces)
      : arguments_(allocate(shape, is_ilp64, workspaces)) {}
  OwnCall(const OwnCall&) = delete;
  OwnCall& operator=(const OwnCall&) = delete;

  [[nodiscard]] const Arguments& arguments() const { return arguments_; }

 private:
  Arguments allocate(const Arguments& shape, bool is_ilp64, Workspaces workspaces);

  std::array<Index, most_arguments> scalars_{};
  std::vector<HostBuffer> buffers_;
  Arguments arguments_;
};

}  // namespace liftblas::lapack
