#pragma once

#include "front/request.hpp"

namespace liftblas::front {

// Tells the program's handler as Netlib would. The handler may throw or jump, so nothing may be held.
[[gnu::cold]] void report_bad_argument(const Request& request, bool is_cblas);

}  // namespace liftblas::front
