// The router's estimates for the CPU are of a presumed one. A report corrects them by timing the program's own library.
#pragma once

#include <optional>

#include "core/ledger.hpp"

namespace liftblas::tool {

// The time of the entry's call, cut down to about `seconds`, over the estimate for that, with so many workers making it
// side by side. None if its library cannot be loaded, or fails.
std::optional<double> measured_over_estimate(const Ledger& ledger, const Ledger::Entry& entry, double workers,
                                             double seconds);

}  // namespace liftblas::tool
