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

// What geev returns. A real type has the imaginary parts apart, and a conjugate pair of vectors as two real columns.
struct GeneralEigenpairs {
  HostBlock values;
  HostBlock imaginary_parts;
  HostBlock left;
  HostBlock right;
};

// The values descend along a slanted line, since neither real parts nor magnitudes are free of ties. Each vector has
// length 1 and a real largest element, as LAPACK promises. `scratch` has room for an integer of 32 bits for each value.
void order_eigenpairs(Type type, const GeneralEigenpairs& pairs, void* scratch);

}  // namespace liftblas::lapack
