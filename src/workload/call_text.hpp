// Calls as people write them, for the tool and the benchmarks. Errors are thrown as std::invalid_argument.
#pragma once

#include <span>
#include <string>
#include <string_view>

#include "blas/names.hpp"

namespace liftblas {

Routine parse_routine(std::string_view name);

// `sizes` are the routine's own, in its order (gemm: m n k; syrk: n k; trsm: m n), or one for all. `options` are its
// letters in its order, such as TN or LUNN; empty for the first choice of each. The call has no addresses.
Call make_call(Routine routine, std::span<const Index> sizes, std::string_view options = "", double beta = 0);

// Such as "dgemm 4096", "dsyrk 1024x262144 LT" or "zgemm 512 beta=1".
Call parse_call(std::string_view text);

}  // namespace liftblas
