#pragma once

#include "engine/copy_pool.hpp"
#include "verify/relation.hpp"

namespace liftblas {

// Multiplies both sides of the relation by a random row vector, in O(n^2). Its tolerance is for typical rounding,
// not the worst, so false is only a suspicion.
bool looks_right(Type type, const Relation& relation, double roundoff, CopyPool& pool);

}  // namespace liftblas
