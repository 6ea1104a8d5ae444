// A request may touch only its own client's memory, since a fault on the card would end the context for all.
#pragma once

#include <vector>

#include "device/protocol.hpp"
#include "matrix/geometry.hpp"

namespace liftblas::server {

// What a client has on one card.
struct Holdings {
  std::vector<Range> blocks;
  Range staging;  // of the ring

  [[nodiscard]] Index bytes() const;
};

// Of its shapes and letters alone.
bool is_well_formed(const AnyStep& step);

bool is_valid(const AnyStep& step, const Holdings& own);
bool is_valid(const liftblas_operation& operation, const Holdings& own);
bool is_valid(const DeviceRequest::Copy& copy, const Holdings& own);
bool is_valid(const DeviceRequest::Event& event);

}  // namespace liftblas::server
