// LAPACK calls as people write them. Errors are thrown as std::invalid_argument.
#pragma once

#include <string>
#include <vector>

#include "lapack/operation.hpp"

namespace liftblas {

// A valid call without data. Sizes that are left out are like the last one given, but there is then one right-hand
// side. Options that are left out get their usual letters.
lapack::Arguments make_lapack_call(lapack::Symbol symbol, std::span<const Index> sizes, std::string_view options = "");

// Such as "dgesv 8192", "dgeqrf 100000x1000" or "dsyevr 4096 VAL".
lapack::Arguments parse_lapack_call(std::string_view text);

// In the routine's order.
std::vector<Index> sizes_of(const lapack::Arguments& call);
std::string options_of(const lapack::Arguments& call);

// Those of the routines that we offload, such as "getrf" or "heevd", of which there are up to four types.
std::vector<std::string> lapack_names();
// For messages.
std::string lapack_names_text();

}  // namespace liftblas
