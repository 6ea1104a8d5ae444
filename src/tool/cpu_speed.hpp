// The router's estimates for the CPU are of a presumed one. A report corrects them by timing this machine's.
#pragma once

#include <optional>

#include "core/ledger.hpp"

namespace liftblas::tool {

// The time of the entry's call, cut down to a tenth of a second, over the estimate for that. None if there is no CPU
// library like the program's to time.
std::optional<double> measured_over_estimate(const Ledger::Entry& entry);

}  // namespace liftblas::tool
