// One choice of signs and order for all calls that belong to the GPU, whichever side serves them.
//
// A vector's product with a fixed, irregular one is positive. Its largest element would not do: in symmetric modes that
// is tied. A pair of singular vectors takes the sign of the right one.
#pragma once

#include "lapack/solver.hpp"

namespace liftblas::lapack {

// On the card: the factors that give the columns their signs.
std::vector<Number> orienting_factors(Solver& solver, const DeviceMatrix& vectors);

// The rest is for the caller's thread, and takes nothing from the heap.

void orient_columns(Type type, const HostBlock& vectors);

// Left vectors that come alone take their signs from this product of their matrix with the fixed vector.
void multiply_fixed_vector(Type type, const HostBlock& matrix, Number* image);

// Either block may be empty. `image` is multiply_fixed_vector()'s, if `vt` is.
void orient_singular_vectors(Type type, const HostBlock& u, const HostBlock& vt, Index pairs, const Number* image);

// General eigenvalues descend along a slanted line, since neither real parts nor magnitudes are free of ties.
double order_key(Type type, Number value);

// For a call of geev, geevx or ggev. Each vector gets its sign, and the size and phase that LAPACK promises.
void normalise_eigenvectors(const Arguments& call);
// That, and the order.
void order_eigenpairs(const Arguments& call);

}  // namespace liftblas::lapack
