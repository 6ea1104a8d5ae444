// Views of a process's totals.
#pragma once

#include <string>

#include "core/ledger.hpp"

namespace liftblas {

liftblas_counters counters_of(const Ledger::Totals& totals);

// For people. Empty if there has been no call.
std::string summary_of(const Ledger::Totals& totals);

}  // namespace liftblas
