#include "kernel_terms.cuh"

// A block for each column. It is scaled by its largest element, so that no square leaves the range.
template <class T>
__global__ void norms(Matrix<T> a, RealOf<T>* lengths) {
  using Real = RealOf<T>;
  const T* const column = &a(0, blockIdx.x);
  Real largest = 0, squares = 0;
#pragma unroll 8
  for (Index row = thread_number(); row < a.rows; row += block_threads)
    largest = fmax(largest, fmax(fabs(real(column[row])), fabs(imag(column[row]))));
  largest = across_block(largest, [](Real x, Real y) { return fmax(x, y); });
  const Real unit = largest > 0 ? largest : 1;
#pragma unroll 8
  for (Index row = thread_number(); row < a.rows; row += block_threads) squares += square(column[row] / unit);
  squares = across_block(squares, [](Real x, Real y) { return x + y; });
  if (thread_number() == 0) lengths[blockIdx.x] = unit * sqrt(squares);
}
