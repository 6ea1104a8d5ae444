#pragma once

#include <optional>
#include <string_view>

#include "core/api.hpp"

namespace liftblas {

// For the guest. None unless `name` is one of ScaLAPACK's that we take.
std::optional<Binding> bind_scalapack(std::string_view name, void* function);

}  // namespace liftblas
