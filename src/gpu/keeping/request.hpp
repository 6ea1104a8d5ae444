// The route's part in keeping operands: whether to count on the card's holding a call's largest input.
#pragma once

#include "gpu/keeping/history.hpp"
#include "gpu/operation.hpp"

namespace liftblas {

// Notes the call in `history`. If tracking would pay but cannot be had, `why_untracked` says why.
KeepingRequest request_keeping(History& history, const Operation& operation, const Machine& machine,
                               const Situation& situation, KeepMode setting, const char*& why_untracked);

}  // namespace liftblas
