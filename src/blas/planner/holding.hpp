// Which of a level-3 call's operands lie whole on the card, and their way from and to the store.
#pragma once

#include "blas/planner/tiled_call.hpp"

namespace liftblas {

// gemm's is its larger factor.
Operand largest_input_of(const Call& call);
// With that input on the card, so little crosses the bus that cutting it up would only cost launches.
bool is_thin_product(const Call& call);

// The largest input first, as far as half the memory goes. It depends on nothing else, so neither do the result's bits.
OperandSet operands_to_hold(const Call& call, Index memory_bytes, Index least_bytes);

// Fills `memory` from the store. Returns the copies that are still to be proved.
std::vector<Candidate> take_kept_operands(Run& run, const Call& call, Moment begun, Index memory_bytes,
                                          TiledCall::Memory& memory);

// After the call has run.
void keep_operands(Run& run, const Call& call, Moment read_after, TiledCall::Memory& memory);

}  // namespace liftblas
